package io.skipcast.node.routing;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.stats.Count;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything that this broker publishes, in one order. A flight waits for the broker to serve, is stored if it is
 * retained or journaled, gets its route, is sent, and is acknowledged. Each stage works on many flights at once and
 * lets them out in order, so every broker sees an origin's messages in the order of their sequence numbers.
 *
 * <p>A new view puts every open flight back at the start. Targets recognise those that they already have.
 */
public final class Pipeline {
    /** Stores a retained message, and says whether there was room. A new view cancels the answer. */
    @FunctionalInterface
    public interface Retainer {
        void retain(InternalMessage message, Consumer<Boolean> stored);
    }

    private record Watermark(long sequence, Runnable passed) {}

    private final Parts parts;
    private final RouteCache routes;
    private final PublishSender departures;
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
    private long bytes;
    private long cacheHits;
    private boolean stopped;

    Pipeline(Parts parts, RouteCache routes, PublishSender departures, Retainer retainer, PublishSampler sampler) {
        this.sampler = sampler;
        this.parts = parts;
        this.routes = routes;
        this.departures = departures;
        this.retainer = retainer;
    }

    /** {@code done} is called in the order of publication. */
    public void publish(InternalMessage message, String publisher, @Nullable Consumer<PublishOutcome> done) {
        admit(new PendingPublish(parcel(message, List.of(), false, publisher), done));
    }

    /**
     * Publishes a message that the caller journals, in this turn, under the id that is returned. It is not routed until
     * that is stored, so that whoever adopts the journal can finish the job exactly once.
     */
    public MessageId publishJournaled(
            InternalMessage message, String publisher, List<MessageId> earlierIds, Consumer<PublishOutcome> done) {
        PendingPublish flight = new PendingPublish(parcel(message, earlierIds, false, publisher), done);
        flight.journaled = true;
        admit(flight);
        return new MessageId(flight.parcel.origin(), flight.parcel.sequence());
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

    void installed() {
        List<PendingPublish> open = takeAll();
        for (PendingPublish flight : open) {
            flight.awaited = 0;
            flight.route = null;
        }
        waiting.addAll(open);
        departures.installed();
    }

    void tick(long nowMillis) {
        sampler.tick();
        departures.tick(nowMillis, (first, groups) -> {
            PendingPublish retry = new PendingPublish(parcel(first.parcel.message(), List.of(), true, ""), null);
            retry.onlyGroups = groups;
            retry.retainedStored = true;
            retry.firstTry = first;
            admit(retry);
        });
    }

    void stop() {
        stopped = true;
        takeAll().forEach(flight -> finish(flight, PublishOutcome.UNAVAILABLE));
    }

    /** Moves every flight as far as it can go. False if none moved. */
    boolean advance() {
        if ((bytes == 0 && watermarks.isEmpty()) || !parts.serving().now()) {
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
        departures.endTurn();
        parts.stats().add(Count.ROUTE_CACHE_HITS, cacheHits);
        cacheHits = 0;
        return acknowledge() || moved > 0;
    }

    private RoutedMessage parcel(
            InternalMessage message, List<MessageId> earlierIds, boolean groupsOnly, String publisher) {
        return new RoutedMessage(parts.peers().self(), ++lastSequence, message, earlierIds, groupsOnly, publisher);
    }

    private void admit(PendingPublish flight) {
        bytes += flight.parcel.message().weight();
        if (stopped) {
            finish(flight, PublishOutcome.UNAVAILABLE);
        } else {
            waiting.add(flight);
            if (!flight.parcel.groupsOnly()) {
                sampler.admitted(flight);
            }
        }
    }

    private void store(PendingPublish flight) {
        storing.add(flight);
        if (flight.parcel.message().retain() && !flight.retainedStored && flight.outcome == PublishOutcome.ACCEPTED) {
            flight.awaited++;
            retainer.retain(flight.parcel.message(), stored -> {
                flight.retainedStored = stored;
                flight.wrote(stored);
            });
        }
        // On its own, a broker writes the journaled message and its deliveries in one batch.
        if (flight.journaled && parts.peers().members().size() > 1) {
            flight.awaited++;
            long view = parts.peers().viewNumber();
            parts.ledger().journal().sync(stored -> {
                if (parts.peers().viewNumber() == view) {
                    flight.wrote(stored);
                }
            });
        }
    }

    private void resolve(PendingPublish flight) {
        resolving.add(flight);
        if (parts.peers().members().size() == 1 || flight.outcome != PublishOutcome.ACCEPTED) {
            flight.route = Route.NOWHERE;
            return;
        }
        flight.route = routes.cached(flight.parcel.message().topic());
        if (flight.route == null) {
            routes.lookUp(flight.parcel.message().topic(), route -> flight.route = route);
        } else {
            cacheHits++;
        }
    }

    private void send(PendingPublish flight) {
        sent.add(flight);
        if (flight.firstTry != null) {
            openRetries.add(flight);
        }
        if (flight.outcome == PublishOutcome.ACCEPTED) {
            departures.send(flight, Objects.requireNonNull(flight.route));
        }
    }

    private boolean acknowledge() {
        settleRetries();
        boolean any = false;
        while (true) {
            PendingPublish oldest = oldest();
            if (!watermarks.isEmpty()
                    && (oldest == null || oldest.parcel.sequence() > watermarks.getFirst().sequence)) {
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

    private void finish(PendingPublish flight, PublishOutcome outcome) {
        bytes -= flight.parcel.message().weight();
        if (outcome != PublishOutcome.ACCEPTED && !flight.parcel.groupsOnly()) {
            parts.stats().add(Count.PUBLISHES_REFUSED, 1);
        }
        sampler.finished(flight, outcome);
        if (flight.done != null) {
            flight.done.accept(outcome);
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
