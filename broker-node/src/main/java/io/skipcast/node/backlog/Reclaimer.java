package io.skipcast.node.backlog;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.Selection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Clears away the backlogs of sessions that have ended. It discards their remnants first, so that a crash leaves none
 * behind that nobody knows of, and gives the messages of shared subscriptions back to their groups (MQTT 5, 4.8.2).
 */
final class Reclaimer {
    private static final int MAX_AT_ONCE = 256;
    private static final int PAGE_COUNT = 256;

    @Tag(37)
    record DiscardRemnants(String clientId, long upToEpoch) implements Peers.Request<Peers.Done> {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Pipeline pipeline;
    private final Remnants remnants;
    private final Stats stats;
    private final Deque<Backlog> waiting = new ArrayDeque<>();
    private final Set<Backlog> running = new HashSet<>();

    Reclaimer(Peers peers, LeaseGate lease, Storage storage, Pipeline pipeline, Remnants remnants, Stats stats) {
        this.peers = peers;
        this.lease = lease;
        this.pipeline = pipeline;
        this.remnants = remnants;
        this.stats = stats;
        peers.answer(DiscardRemnants.class, Lane.CONTROL, Peers.Done.class, (from, request, reply) -> {
            remnants.of(request.clientId).stream()
                    .filter(remnant -> remnant.session().epoch() <= request.upToEpoch)
                    .toList()
                    .forEach(this::discard);
            storage.whenStored(() -> reply.accept(Peers.DONE));
        });
    }

    void discard(Backlog backlog) {
        stats.add(Drop.SESSION_ENDED, backlog.ownCount());
        boolean isRemnant = backlog.session().state() == Backlog.State.REMNANT;
        remnants.remove(backlog);
        Feed own = backlog.shard.findFeed(backlog.id);
        if ((own != null && own.lastSequence >= backlog.floor)
                || (!isRemnant && backlog.session().hasRemnants())) {
            backlog.update(backlog.session()
                    .withRemnants(!isRemnant && backlog.session().hasRemnants()));
            backlog.close(Backlog.State.DISCARDED);
            add(backlog);
        } else {
            backlog.delete();
        }
    }

    void add(Backlog discarded) {
        waiting.add(discarded);
    }

    /** Call it each tick. */
    void advance() {
        running.removeIf(backlog -> !backlog.shard.holds(backlog));
        while (lease.now() && running.size() < MAX_AT_ONCE && !waiting.isEmpty()) {
            Backlog backlog = waiting.removeFirst();
            running.add(backlog);
            Entries.SessionEntry session = backlog.session();
            peers.untilDone(finished -> lease.then(peers.inThisView(() -> peers.askEach(
                    session.hasRemnants() ? peers.members() : List.of(),
                    new DiscardRemnants(session.clientId(), session.epoch()),
                    answers -> {
                        finished.run();
                        returnShared(backlog);
                    }))));
        }
    }

    private void returnShared(Backlog backlog) {
        Feed own = backlog.shard.findFeed(backlog.id);
        if (!backlog.shard.holds(backlog)) {
            return;
        }
        if (own == null || own.lastSequence < backlog.floor) {
            backlog.delete();
            running.remove(backlog);
            return;
        }
        Selection rest = new Selection(
                List.of(new Selection.Range(backlog.id, backlog.floor, own.lastSequence)), LongStream.empty());
        backlog.shard.store.read(rest, backlog.floor, PAGE_COUNT, 1 << 20, page -> {
            Set<PublishOutcome> outcomes = EnumSet.of(PublishOutcome.ACCEPTED);
            Countdown returned = new Countdown(() -> {
                if (outcomes.size() == 1) {
                    backlog.raiseFloor(page.next());
                    returnShared(backlog);
                } else {
                    running.remove(backlog);
                    waiting.add(backlog);
                }
            });
            for (LogRecord record : page.records()) {
                DeliveryOptions options = record.options();
                if (options != null && options.shared() && isOwed(backlog.cursor.own(), record.sequence())) {
                    Runnable done = returned.add();
                    pipeline.returnToGroup(record.message(), Filter.parse(options.sharedFilter()), outcome -> {
                        outcomes.add(outcome);
                        done.run();
                    });
                }
            }
            returned.start();
        });
    }

    /** A message that was sent at QoS 2 must go to no other member. */
    private static boolean isOwed(Cursor.Part place, long sequence) {
        return sequence >= place.next()
                || place.unacknowledged().stream()
                        .anyMatch(sent -> sent.sequence() == sequence && sent.stage() == Cursor.Stage.AT_QOS_1);
    }
}
