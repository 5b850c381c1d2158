package io.skipcast.node.routing;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Sends off a flight whose route is known: it picks a broker for each shared subscription, and delivers here and there. */
final class PublishSender {
    private static final int REMEMBERED_GROUPS = 10_000;

    private record Retry(PendingPublish flight, List<Filter> groups) {}

    private final Parts parts;
    private final Peers peers;
    private final LocalDelivery recipient;
    private final OutboundStreams streams;
    private final Map<Filter, Integer> turns = new HashMap<>();
    private List<PendingPublish> storedHere = new ArrayList<>();
    private List<Retry> retries = new ArrayList<>();

    PublishSender(Parts parts, LocalDelivery recipient, Tree tree) {
        this.parts = parts;
        this.peers = parts.peers();
        this.recipient = recipient;
        this.streams = new OutboundStreams(parts, tree, this::refused);
    }

    void installed() {
        streams.installed();
        storedHere.clear();
    }

    void send(PendingPublish flight, Route route) {
        boolean everyGroupIsHere = flight.picks == null && peers.members().size() == 1;
        if (flight.picks == null) {
            flight.picks = route.groups().isEmpty() ? List.of() : pick(flight, route);
        } else {
            retry(flight, pick -> !peers.members().contains(pick.broker()));
        }
        int[] brokers =
                flight.picks.isEmpty() && !flight.parcel.groupsOnly() ? route.brokers() : withPicks(flight, route);
        if (brokers.length > 0) {
            streams.send(flight, brokers);
        }
        List<Filter> groups = everyGroupIsHere ? flight.onlyGroups : flight.groupsAt(peers.self());
        LocalDelivery.Receipt receipt = recipient.deliver(flight.parcel, groups);
        if (receipt.stored() || flight.journaled) {
            flight.awaited++;
            storedHere.add(flight);
        }
        if (receipt.refused()) {
            refused(flight, peers.self(), receipt);
        }
    }

    /** Syncs the journal once for all that this turn stored. */
    void endTurn() {
        if (!storedHere.isEmpty()) {
            List<PendingPublish> flights = storedHere;
            storedHere = new ArrayList<>();
            long view = peers.viewNumber();
            parts.ledger().journal().sync(stored -> {
                if (peers.viewNumber() == view) {
                    flights.forEach(flight -> flight.wrote(stored));
                }
            });
        }
    }

    /** Second tries wait for a tick, so that a group in the middle of a move is not asked in a tight loop. */
    void tick(long nowMillis, BiConsumer<PendingPublish, List<Filter>> tryAgain) {
        streams.tick(nowMillis);
        List<Retry> due = retries;
        retries = new ArrayList<>();
        due.forEach(retry -> tryAgain.accept(retry.flight, retry.groups));
    }

    private List<PendingPublish.Pick> pick(PendingPublish flight, Route route) {
        if (turns.size() > REMEMBERED_GROUPS) {
            turns.clear();
        }
        List<PendingPublish.Pick> picks = new ArrayList<>();
        for (Route.Group group : route.groups()) {
            if (flight.onlyGroups == null || flight.onlyGroups.contains(group.filter())) {
                int turn = Math.floorMod(turns.merge(group.filter(), 1, Integer::sum), group.brokers().length);
                picks.add(
                        new PendingPublish.Pick(group.filter(), peers.members().get(group.brokers()[turn])));
            }
        }
        return picks;
    }

    private int[] withPicks(PendingPublish flight, Route route) {
        IntStream picked = Objects.requireNonNull(flight.picks).stream()
                .filter(pick -> pick.broker() != peers.self())
                .mapToInt(pick -> peers.members().indexOf(pick.broker()));
        IntStream ordinary = flight.parcel.groupsOnly() ? IntStream.empty() : IntStream.of(route.brokers());
        return IntStream.concat(picked, ordinary).sorted().distinct().toArray();
    }

    private void refused(PendingPublish flight, long broker, LocalDelivery.Receipt receipt) {
        if (receipt.storageFull()) {
            flight.outcome = PublishOutcome.STORAGE_FULL;
        }
        retry(flight, pick -> pick.broker() == broker && receipt.refusedGroups().contains(pick.group()));
    }

    private void retry(PendingPublish flight, Predicate<PendingPublish.Pick> failed) {
        List<PendingPublish.Pick> picks = Objects.requireNonNull(flight.picks);
        List<Filter> groups =
                picks.stream().filter(failed).map(PendingPublish.Pick::group).toList();
        if (!groups.isEmpty()) {
            flight.picks = picks.stream().filter(failed.negate()).toList();
            flight.openRetries++;
            retries.add(new Retry(flight, groups));
        }
    }
}
