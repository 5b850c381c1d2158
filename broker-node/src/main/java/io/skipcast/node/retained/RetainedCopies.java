package io.skipcast.node.retained;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Restored;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads the retained messages for a backup, slot by slot, and takes them back in. A new view cancels each answer. */
public final class RetainedCopies {
    private static final int PAGE_COUNT = 2_048;
    private static final long PAGE_BYTES = 512 << 10;

    /** A retained message in a backup, with when and by whom it was written. */
    public record Copy(InternalMessage message, long storedAtMillis, String user) {}

    @Tag(71)
    record Read(int slot, String after) implements Peers.Request<Page> {}

    /** {@code resumeAfter} is empty on a slot's last. */
    public record Page(List<Copy> messages, Optional<String> resumeAfter) {}

    @Tag(72)
    record Write(int slot, List<Copy> messages) implements Peers.Request<Restored> {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Clock clock;
    private final RetainedStore store;

    RetainedCopies(Peers peers, LeaseGate lease, Storage storage, Clock clock, RetainedStore store) {
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.clock = clock;
        this.store = store;
        peers.answer(Read.class, Lane.PAYLOAD, Page.class, (from, read, reply) -> {
            RetainedShard shard = store.shardAt(read.slot);
            shard.store.whenLoaded(() -> readHere(shard, read.after, reply));
        });
        peers.answer(Write.class, Lane.PAYLOAD, Restored.class, (from, write, reply) -> {
            RetainedShard shard = store.shardAt(write.slot);
            shard.store.whenLoaded(() -> writeHere(shard, write.messages, reply));
        });
    }

    /** Call it while the broker serves. */
    public void read(int slot, String after, Consumer<Page> done) {
        peers.ask(storage.ownerOfSlot(slot), new Read(slot, after), done);
    }

    /** Call it while the broker serves. A topic that has a message keeps it. */
    public void write(List<Copy> messages, Consumer<Restored> done) {
        Map<Integer, List<Copy>> bySlot =
                messages.stream().collect(Collectors.groupingBy(copy -> RetainedStore.slotOf(copy.message.topic())));
        List<Restored> outcomes = new ArrayList<>();
        Countdown slots = new Countdown(() -> done.accept(outcomes.stream().reduce(Restored.NOTHING, Restored::plus)));
        bySlot.forEach((slot, copies) -> {
            Runnable written = slots.add();
            peers.ask(storage.ownerOfSlot(slot), new Write(slot, copies), (Restored outcome) -> {
                outcomes.add(outcome);
                written.run();
            });
        });
        slots.start();
    }

    private void readHere(RetainedShard shard, String after, Consumer<Page> reply) {
        Iterator<Map.Entry<String, RetainedShard.Value>> rest =
                shard.candidates(RetainedScan.EVERYTHING, after, clock.epochMillis());
        NavigableMap<String, RetainedShard.Value> wanted = new TreeMap<>();
        for (long room = PAGE_BYTES; room > 0 && wanted.size() < PAGE_COUNT && rest.hasNext(); ) {
            Map.Entry<String, RetainedShard.Value> entry = rest.next();
            wanted.put(entry.getKey(), entry.getValue());
            room -= entry.getValue().weight();
        }
        Optional<String> resumeAfter = rest.hasNext() ? Optional.of(wanted.lastKey()) : Optional.empty();
        List<InternalMessage> found = new ArrayList<>();
        shard.read(wanted.values().stream().map(RetainedShard.Value::sequence).toList(), found, () -> {
            List<Copy> copies = new ArrayList<>();
            for (InternalMessage message : found) {
                RetainedShard.Value value = Objects.requireNonNull(wanted.remove(message.topic()));
                copies.add(new Copy(message, value.storedAtMillis(), value.user()));
            }
            // A value that was replaced meanwhile may have left the log, and its topic must not be missed.
            if (wanted.entrySet().stream().allMatch(missed -> missed.getValue().equals(shard.get(missed.getKey())))) {
                reply.accept(new Page(copies, resumeAfter));
            } else {
                readHere(shard, after, reply);
            }
        });
    }

    private void writeHere(RetainedShard shard, List<Copy> copies, Consumer<Restored> reply) {
        Restored outcome = copies.stream().map(copy -> put(shard, copy)).reduce(Restored.NOTHING, Restored::plus);
        shard.store.whenStored(
                () -> lease.then(() -> reply.accept(outcome)),
                () -> reply.accept(Restored.failure("a broker cannot write to its disk")));
    }

    private Restored put(RetainedShard shard, Copy copy) {
        RetainedShard.Value old = shard.get(copy.message.topic());
        if (old != null && !old.expired(clock.epochMillis())) {
            return Restored.KEPT;
        } else if (copy.message.expired(clock.epochMillis())) {
            return Restored.EXPIRED;
        } else if (!shard.store.hasRoom()) {
            return Restored.failure("a broker can store no more, since " + shard.store.whyFull());
        } else if (!store.fitsLimits(copy.message, old)) {
            return Restored.failure("a broker has no room for more retained messages (limits.retained, or its heap)");
        }
        shard.put(copy.message, copy.storedAtMillis, copy.user);
        return Restored.ONE;
    }
}
