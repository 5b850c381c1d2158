package io.skipcast.node.membership;

import java.util.List;

/** A member of some view, as it is remembered after it has gone. */
public record MemberRef(long id, String name) {
    static MemberRef of(Member member) {
        return new MemberRef(member.id(), member.name());
    }

    static List<Long> ids(List<MemberRef> refs) {
        return refs.stream().map(MemberRef::id).toList();
    }
}
