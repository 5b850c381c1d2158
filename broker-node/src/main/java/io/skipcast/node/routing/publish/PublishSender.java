package io.skipcast.node.routing.publish;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.interest.Route;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Sends off a publish whose route is known: it picks a broker for each shared subscription, and delivers here and there. */
public final class PublishSender {
    private static final int REMEMBERED_GROUPS = 10_000;

    /** A second try, for some of a message's groups. See {@link PendingPublish#forbidden}. */
    record Retry(PendingPublish first, List<Filter> groups, List<PendingPublish.Pick> forbidden) {}

    private final Storage storage;
    private final Peers peers;
    private final Stats stats;
    private final LocalDelivery localDelivery;
    private final OutboundStreams streams;
    private final Map<Filter, Integer> turns = new HashMap<>();
    private List<PendingPublish> storedHere = new ArrayList<>();
    private List<Retry> retries = new ArrayList<>();
    private final Deque<Retry> retriesElsewhere = new ArrayDeque<>();

    public PublishSender(
            Frames frames, Peers peers, Storage storage, Stats stats, LocalDelivery localDelivery, Tree tree) {
        this.storage = storage;
        this.peers = peers;
        this.stats = stats;
        this.localDelivery = localDelivery;
        this.streams = new OutboundStreams(frames, peers, stats, tree, this::refused);
    }

    void installed() {
        streams.installed();
        storedHere.clear();
    }

    void send(PendingPublish pending, Route route) {
        boolean everyGroupIsHere = pending.picks == null && peers.members().size() == 1;
        if (pending.picks == null) {
            pending.picks = route.groups().isEmpty() ? List.of() : pick(pending, route);
        } else {
            retry(pending, pick -> !peers.members().contains(pick.broker()));
        }
        int[] brokers =
                pending.picks.isEmpty() && !pending.routed().groupsOnly() ? route.brokers() : withPicks(pending, route);
        if (brokers.length > 0) {
            streams.send(pending, brokers);
        }
        List<Filter> groups = everyGroupIsHere ? pending.onlyGroups : pending.groupsAt(peers.self());
        LocalDelivery.Receipt receipt = localDelivery.deliver(pending.routed(), groups);
        if (receipt.stored()) {
            pending.awaited++;
            storedHere.add(pending);
        }
        if (everyGroupIsHere && !receipt.forbiddenGroups().isEmpty()) {
            stats.add(Drop.NOT_AUTHORIZED, receipt.forbiddenGroups().size());
        }
        if (receipt.refused()) {
            refused(pending, peers.self(), receipt);
        }
    }

    /** Waits for the disk once for all that this turn stored. */
    void endTurn() {
        if (!storedHere.isEmpty()) {
            List<PendingPublish> publishes = storedHere;
            storedHere = new ArrayList<>();
            storage.whenStored(
                    peers.inThisView(() -> publishes.forEach(pending -> pending.stepEnded(PublishOutcome.ACCEPTED))),
                    peers.inThisView(
                            () -> publishes.forEach(pending -> pending.stepEnded(PublishOutcome.STORAGE_FULL))));
        }
    }

    /** Second tries wait for a tick, so that a group in the middle of a move is not asked in a tight loop. */
    void tick(long nowMillis, Consumer<Retry> tryAgain) {
        streams.tick(nowMillis);
        List<Retry> due = retries;
        retries = new ArrayList<>();
        due.forEach(tryAgain);
        retryElsewhere(tryAgain);
    }

    /** These need not wait, since each leaves out one more broker. */
    void retryElsewhere(Consumer<Retry> tryAgain) {
        while (!retriesElsewhere.isEmpty()) {
            tryAgain.accept(retriesElsewhere.removeFirst());
        }
    }

    private List<PendingPublish.Pick> pick(PendingPublish pending, Route route) {
        if (turns.size() > REMEMBERED_GROUPS) {
            turns.clear();
        }
        List<PendingPublish.Pick> picks = new ArrayList<>();
        for (Route.Group group : route.groups()) {
            if (pending.onlyGroups == null || pending.onlyGroups.contains(group.filter())) {
                int[] brokers = candidates(group, pending.forbidden);
                if (brokers.length == 0) {
                    stats.add(Drop.NOT_AUTHORIZED, 1);
                    continue;
                }
                // Such a try takes no turn, or the next message would go to the same broker first.
                int turn = turns.merge(group.filter(), pending.forbidden.isEmpty() ? 1 : 0, Integer::sum);
                picks.add(new PendingPublish.Pick(
                        group.filter(), peers.members().get(brokers[Math.floorMod(turn, brokers.length)])));
            }
        }
        return picks;
    }

    private int[] candidates(Route.Group group, List<PendingPublish.Pick> forbidden) {
        if (forbidden.isEmpty()) {
            return group.brokers();
        }
        IntPredicate untried = place -> !forbidden.contains(
                new PendingPublish.Pick(group.filter(), peers.members().get(place)));
        int[] online = IntStream.of(group.online()).filter(untried).toArray();
        return online.length > 0
                ? online
                : IntStream.of(group.members()).filter(untried).toArray();
    }

    private int[] withPicks(PendingPublish pending, Route route) {
        IntStream picked = Objects.requireNonNull(pending.picks).stream()
                .filter(pick -> pick.broker() != peers.self())
                .mapToInt(pick -> peers.members().indexOf(pick.broker()));
        IntStream ordinary = pending.routed().groupsOnly() ? IntStream.empty() : IntStream.of(route.brokers());
        return IntStream.concat(picked, ordinary).sorted().distinct().toArray();
    }

    private void refused(PendingPublish pending, long broker, LocalDelivery.Receipt receipt) {
        if (receipt.storageFull()) {
            pending.outcome = PublishOutcome.STORAGE_FULL;
        }
        retry(
                pending,
                pick -> pick.broker() == broker && receipt.refusedGroups().contains(pick.group()));
        List<Filter> groups = takeBack(
                pending,
                pick -> pick.broker() == broker && receipt.forbiddenGroups().contains(pick.group()));
        if (!groups.isEmpty()) {
            List<PendingPublish.Pick> forbidden = new ArrayList<>(pending.forbidden);
            groups.forEach(group -> forbidden.add(new PendingPublish.Pick(group, broker)));
            retriesElsewhere.add(new Retry(pending, groups, forbidden));
        }
    }

    private void retry(PendingPublish pending, Predicate<PendingPublish.Pick> failed) {
        List<Filter> groups = takeBack(pending, failed);
        if (!groups.isEmpty()) {
            retries.add(new Retry(pending, groups, pending.forbidden));
        }
    }

    /** Undoes the picks that failed, and gives their groups. If there are any, the publish waits for a second try. */
    private static List<Filter> takeBack(PendingPublish pending, Predicate<PendingPublish.Pick> failed) {
        List<PendingPublish.Pick> picks = Objects.requireNonNull(pending.picks);
        List<Filter> groups =
                picks.stream().filter(failed).map(PendingPublish.Pick::group).toList();
        if (!groups.isEmpty()) {
            pending.picks = picks.stream().filter(failed.negate()).toList();
            pending.openRetries++;
        }
        return groups;
    }
}
