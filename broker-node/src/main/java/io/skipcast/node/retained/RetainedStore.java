package io.skipcast.node.retained;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.membership.Rendezvous;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.storage.Estate;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The cluster's retained messages: writes and reads go to the brokers that keep the topics. */
public final class RetainedStore {
    private static final long TRANSFER_BYTES = 1 << 20;

    @Tag(20)
    record Retain(InternalMessage message) implements Peers.Request<Stored> {}

    record Stored(boolean stored) {}

    @Tag(21)
    record Find(String pattern, long maxBytes) implements Peers.Request<RetainedShard.Found> {}

    @Tag(22)
    record Transfer(List<RetainedShard.Retained> messages) implements Peers.Request<Peers.Done> {}

    private final Parts parts;
    private final Peers peers;
    private final RetainedShard shard;
    private final Set<Long> recipients = new HashSet<>();

    public RetainedStore(Parts parts, long limitBytes) {
        this.parts = parts;
        this.peers = parts.peers();
        this.shard = new RetainedShard(parts.ledger(), limitBytes);
        // Reads share the lane of writes, so that a client finds what it has just published.
        peers.answer(Retain.class, Lane.PAYLOAD, Stored.class, (from, request, reply) -> {
            if (shard.retain(request.message, parts.clock().epochMillis())) {
                parts.serving().afterSync(stored -> reply.accept(new Stored(stored)));
            } else {
                boolean journalFull = !parts.ledger().journal().hasRoom();
                parts.stats().add(journalFull ? Count.REFUSED_STORED_BYTES : Count.REFUSED_RETAINED_BYTES, 1);
                reply.accept(new Stored(false));
            }
        });
        peers.answer(
                Find.class,
                Lane.PAYLOAD,
                RetainedShard.Found.class,
                (from, find, reply) -> reply.accept(
                        shard.find(find.pattern, find.maxBytes, parts.clock().epochMillis())));
        peers.answer(Transfer.class, Lane.PAYLOAD, Peers.Done.class, (from, transfer, reply) -> {
            transfer.messages.forEach(shard::adopt);
            parts.ledger().whenStored(() -> reply.accept(Peers.DONE));
        });
    }

    /** How many messages this broker keeps. */
    public int size() {
        return shard.size();
    }

    /** Says whether the message was stored. A new view cancels the answer. */
    public void retain(InternalMessage message, Consumer<Boolean> done) {
        peers.ask(owner(message.topic()), new Retain(message), (Stored answer) -> done.accept(answer.stored));
    }

    /** The messages in the journal of an earlier life whose topics pass the test. */
    public Estate estate(SortedMap<Long, byte[]> journal, Predicate<String> mine, int stepSize) {
        List<RetainedShard.Retained> found = TypedJournal.read(journal, RetainedShard.Retained.class).values().stream()
                .filter(retained -> mine.test(retained.message().topic()))
                .toList();
        List<Runnable> steps = new ArrayList<>();
        for (int from = 0; from < found.size(); from += stepSize) {
            List<RetainedShard.Retained> part = found.subList(from, Math.min(found.size(), from + stepSize));
            steps.add(() -> part.forEach(shard::adopt));
        }
        return new Estate(found.size(), steps);
    }

    /**
     * Hands each message to the broker that keeps its topic in the new view. It runs inside the view's barrier, when
     * nobody writes, so a move never races a deletion and no tombstone is needed.
     */
    public void rebalance(Runnable done) {
        Map<Long, List<RetainedShard.Retained>> byOwner = shard.all()
                .collect(Collectors.groupingBy(r -> owner(r.message().topic()), TreeMap::new, Collectors.toList()));
        byOwner.remove(peers.self());
        Countdown owners = new Countdown(done);
        byOwner.forEach((owner, messages) -> transfer(owner, messages.iterator(), owners.add()));
        owners.start();
    }

    /** Whether messages have moved to a broker since the last view that activated, though it may never have served. */
    public boolean handedAnyTo(long broker) {
        return recipients.contains(broker);
    }

    public void activated() {
        recipients.clear();
    }

    public void tick() {
        parts.stats().add(Drop.EXPIRED, shard.sweep(parts.clock().epochMillis()));
    }

    /** A new view cancels the answer. */
    void find(String pattern, long maxBytes, Consumer<Collection<RetainedShard.Found>> done) {
        List<Long> keepers = Topics.hasWildcard(pattern) ? peers.members() : List.of(owner(pattern));
        peers.askEach(
                keepers,
                new Find(pattern, maxBytes),
                (Map<Long, RetainedShard.Found> found) -> done.accept(found.values()));
    }

    private void transfer(long owner, Iterator<RetainedShard.Retained> rest, Runnable done) {
        List<RetainedShard.Retained> part = new ArrayList<>();
        for (long bytes = 0;
                bytes < TRANSFER_BYTES && rest.hasNext();
                bytes += part.get(part.size() - 1).message().weight()) {
            part.add(rest.next());
        }
        if (part.isEmpty()) {
            done.run();
            return;
        }
        peers.ask(owner, new Transfer(part), (Peers.Done stored) -> {
            recipients.add(owner);
            part.forEach(retained -> shard.remove(retained.message().topic()));
            transfer(owner, rest, done);
        });
    }

    private long owner(String topic) {
        return Rendezvous.owner(topic, peers.members());
    }
}
