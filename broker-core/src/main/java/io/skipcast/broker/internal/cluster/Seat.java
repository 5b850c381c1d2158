package io.skipcast.broker.internal.cluster;

import java.util.List;

/** A member of some view, as it is remembered after it has gone. */
public record Seat(long id, String name) {
    static Seat of(Member member) {
        return new Seat(member.id(), member.name());
    }

    static List<Long> ids(List<Seat> seats) {
        return seats.stream().map(Seat::id).toList();
    }
}
