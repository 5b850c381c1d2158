package io.skipcast.node.routing.publish;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.routing.interest.Route;
import io.skipcast.node.routing.interest.RouteCache;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything that this broker publishes, in one order. A publish waits for the broker to serve, is stored if it is
 * retained or journaled, gets its route, is sent, and is acknowledged. Each stage works on many publishes at once and
 * lets them out in order, so every broker sees an origin's messages in the order of their sequence numbers.
 *
 * <p>A new view puts every open publish back at the start. Targets recognise those that they already have.
 */
public final class Pipeline {
    /** Stores a retained message, and says whether there was room. A new view cancels the answer. */
    @FunctionalInterface
    public interface Retainer {
        void retain(InternalMessage message, Consumer<PublishOutcome> done);
    }

    private record Watermark(long sequence, Runnable passed) {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Stats stats;
    private final RouteCache routes;
    private final PublishSender sender;
    private final Retainer retainer;
    private final PublishSampler sampler;
    private final Deque<PendingPublish> waiting = new ArrayDeque<>();
    private final Deque<PendingPublish> storing = new ArrayDeque<>();
    private final Deque<PendingPublish> resolving = new ArrayDeque<>();
    private final Deque<PendingPublish> sent = new ArrayDeque<>();
    private final List<Deque<PendingPublish>> oldestStageFirst = List.of(sent, resolving, storing, waiting);
    private final List<PendingPublish> openRetries = new ArrayList<>();
    private final Deque<Watermark> watermarks = new ArrayDeque<>();
    private long lastSequence;

    /** See {@link RoutedMessage#lastUnsent}. */
    private long lastUnsent;

    private long bytes;
    private long cacheHits;
    private boolean stopped;

    public Pipeline(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Stats stats,
            RouteCache routes,
            PublishSender sender,
            Retainer retainer,
            PublishSampler sampler) {
        this.sampler = sampler;
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.stats = stats;
        this.routes = routes;
        this.sender = sender;
        this.retainer = retainer;
    }

    /** {@code done} is called in the order of publication. */
    public void publish(InternalMessage message, String publisher, @Nullable Consumer<PublishOutcome> done) {
        admit(new PendingPublish(routed(message, List.of(), false, publisher), done));
    }

    /** See {@link RoutedMessage#stream}. */
    public void publishInStream(InternalMessage message, long stream, Consumer<PublishOutcome> done) {
        admit(new PendingPublish(
                new RoutedMessage(peers.self(), ++lastSequence, message, List.of(), false, "", stream, 0), done));
    }

    /** Sets a retained message in its turn, and sends it to nobody. */
    public void retainQuietly(InternalMessage message, Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(routed(message, List.of(), true, ""), done);
        pending.quiet = true;
        admit(pending);
    }

    /** Gives another member of a shared subscription a message that the first did not take. */
    public void returnToGroup(InternalMessage message, Filter group, Consumer<PublishOutcome> done) {
        stats.add(Count.SHARED_MESSAGES_RETURNED, 1);
        admit(forGroups(message, List.of(group), done));
    }

    /**
     * Publishes a message that the caller journals, in this turn, under the id that is returned. It is not routed until
     * that is stored, so that whoever adopts the journal can finish the job exactly once.
     */
    public MessageId publishJournaled(
            InternalMessage message, String publisher, List<MessageId> earlierIds, Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(routed(message, earlierIds, false, publisher), done);
        pending.journaled = true;
        admit(pending);
        return new MessageId(pending.routed.origin(), pending.routed.sequence());
    }

    /** Calls back, with the last sequence number so far, once all that has been published so far is acknowledged. */
    public void afterPublished(LongConsumer passed) {
        long sequence = lastSequence;
        watermarks.add(new Watermark(sequence, () -> passed.accept(sequence)));
    }

    /** The weight of the messages that are not acknowledged yet. */
    public long bytes() {
        return bytes;
    }

    public void installed() {
        List<PendingPublish> open = takeAll();
        for (PendingPublish pending : open) {
            pending.awaited = 0;
            pending.route = null;
        }
        waiting.addAll(open);
        sender.installed();
    }

    public void tick(long nowMillis) {
        sampler.tick();
        sender.tick(nowMillis, (first, groups) -> {
            PendingPublish retry = forGroups(first.routed.message(), groups, null);
            retry.firstTry = first;
            admit(retry);
        });
    }

    public void stop() {
        stopped = true;
        takeAll().forEach(pending -> finish(pending, PublishOutcome.UNAVAILABLE));
    }

    /** Moves every publish as far as it can go. False if none moved. */
    public boolean advance() {
        if ((bytes == 0 && watermarks.isEmpty()) || !lease.now()) {
            return false;
        }
        int moved = 0;
        for (; !waiting.isEmpty(); moved++) {
            store(waiting.removeFirst());
        }
        for (; !storing.isEmpty() && storing.getFirst().awaited == 0; moved++) {
            resolve(storing.removeFirst());
        }
        for (; !resolving.isEmpty() && resolving.getFirst().route != null; moved++) {
            send(resolving.removeFirst());
        }
        sender.endTurn();
        stats.add(Count.ROUTE_CACHE_HITS, cacheHits);
        cacheHits = 0;
        return acknowledge() || moved > 0;
    }

    private RoutedMessage routed(
            InternalMessage message, List<MessageId> earlierIds, boolean groupsOnly, String publisher) {
        return new RoutedMessage(
                peers.self(), ++lastSequence, message, earlierIds, groupsOnly, publisher, RoutedMessage.NO_STREAM, 0);
    }

    private PendingPublish forGroups(
            InternalMessage message, List<Filter> groups, @Nullable Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(routed(message, List.of(), true, ""), done);
        pending.onlyGroups = groups;
        pending.retainedStored = true;
        return pending;
    }

    private void admit(PendingPublish pending) {
        bytes += pending.routed.message().weight();
        if (stopped) {
            finish(pending, PublishOutcome.UNAVAILABLE);
        } else {
            waiting.add(pending);
            if (!pending.routed.groupsOnly()) {
                sampler.admitted(pending);
            }
        }
    }

    private void store(PendingPublish pending) {
        storing.add(pending);
        if (pending.routed.message().retain()
                && !pending.retainedStored
                && pending.outcome == PublishOutcome.ACCEPTED) {
            pending.awaited++;
            retainer.retain(pending.routed.message(), outcome -> {
                pending.retainedStored = outcome == PublishOutcome.ACCEPTED;
                pending.stepEnded(outcome);
            });
        }
        if (pending.journaled) {
            pending.awaited++;
            storage.whenStored(
                    peers.inThisView(() -> pending.stepEnded(PublishOutcome.ACCEPTED)),
                    peers.inThisView(() -> pending.stepEnded(PublishOutcome.STORAGE_FULL)));
        }
    }

    private void resolve(PendingPublish pending) {
        resolving.add(pending);
        if (peers.members().size() == 1 || !pending.isToBeSent()) {
            pending.route = Route.NOWHERE;
            return;
        }
        pending.route = routes.cached(pending.routed.message().topic());
        if (pending.route == null) {
            routes.lookUp(pending.routed.message().topic(), route -> pending.route = route);
        } else {
            cacheHits++;
        }
    }

    private void send(PendingPublish pending) {
        sent.add(pending);
        if (pending.firstTry != null) {
            openRetries.add(pending);
        }
        if (pending.isToBeSent()) {
            if (lastUnsent != 0) {
                pending.routed = pending.routed.withLastUnsent(lastUnsent);
            }
            sender.send(pending, Objects.requireNonNull(pending.route));
        } else if (pending.journaled) {
            lastUnsent = Math.max(lastUnsent, pending.routed.sequence());
        }
    }

    private boolean acknowledge() {
        settleRetries();
        boolean any = false;
        while (true) {
            PendingPublish oldest = oldest();
            if (!watermarks.isEmpty()
                    && (oldest == null || oldest.routed.sequence() > watermarks.getFirst().sequence)) {
                watermarks.removeFirst().passed.run();
            } else if (oldest != null && oldest == sent.peekFirst() && oldest.awaited == 0 && oldest.openRetries == 0) {
                finish(sent.removeFirst(), oldest.outcome);
            } else {
                return any;
            }
            any = true;
        }
    }

    /** A second try is behind its first in the order, so it reports back without waiting for its turn. Latest first. */
    private void settleRetries() {
        for (int i = openRetries.size() - 1; i >= 0; i--) {
            PendingPublish retry = openRetries.get(i);
            PendingPublish first = retry.firstTry;
            if (first != null && retry.awaited == 0 && retry.openRetries == 0) {
                retry.firstTry = null;
                first.openRetries--;
                first.outcome = retry.outcome == PublishOutcome.ACCEPTED ? first.outcome : retry.outcome;
            }
        }
        openRetries.removeIf(retry -> retry.firstTry == null);
    }

    private @Nullable PendingPublish oldest() {
        for (int i = 0; i < oldestStageFirst.size(); i++) {
            if (!oldestStageFirst.get(i).isEmpty()) {
                return oldestStageFirst.get(i).getFirst();
            }
        }
        return null;
    }

    private void finish(PendingPublish pending, PublishOutcome outcome) {
        bytes -= pending.routed.message().weight();
        if (outcome != PublishOutcome.ACCEPTED && !pending.routed.groupsOnly()) {
            stats.add(Count.PUBLISHES_REFUSED, 1);
        }
        sampler.finished(pending, outcome);
        if (pending.done != null) {
            pending.done.accept(outcome);
        }
        long sequence = pending.routed.sequence();
        if (sequence == lastUnsent) {
            // The caller has just taken it out of the journal.
            storage.whenStored(() -> lastUnsent = lastUnsent == sequence ? 0 : lastUnsent);
        }
    }

    private List<PendingPublish> takeAll() {
        List<PendingPublish> open =
                oldestStageFirst.stream().flatMap(Deque::stream).toList();
        oldestStageFirst.forEach(Deque::clear);
        openRetries.clear();
        return open;
    }
}
