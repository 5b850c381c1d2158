package io.skipcast.node.retained;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Author;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewScope;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Shard;
import io.skipcast.node.storage.ShardContents;
import io.skipcast.node.storage.Storage;
import io.skipcast.node.storage.plan.ShardPlanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The cluster's retained messages. Each topic hashes to a slot, and writes and reads go to the owner of that slot's shard. */
public final class RetainedStore {
    private static final long TRANSFER_BYTES = 1 << 20;

    @Tag(20)
    record Retain(InternalMessage message, String user, boolean promised) implements Peers.Request<Retained> {}

    record Retained(PublishOutcome outcome) {}

    @Tag(21)
    record Find(String pattern, String after, long maxBytes) implements Peers.Request<RetainedPage> {}

    @Tag(22)
    record Transfer(List<Dated> messages) implements Peers.Request<Peers.Done> {}

    record Dated(InternalMessage message, long storedAtMillis, String user) {}

    @Tag(23)
    record AskShare(String topic, int weight, String user) implements Peers.Request<Share> {}

    record Share(boolean granted) {}

    @Tag(24)
    record Sift(List<String> topics) implements Peers.Request<Sifted> {}

    /** The places in the question of the topics that may have a message. */
    record Sifted(List<Integer> places) {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Clock clock;
    private final Stats stats;
    private final RetainedOptions options;
    private final UserBudget users;
    private final RetainedCopies copies;
    private final List<RetainedShard> shards = new ArrayList<>();

    public RetainedStore(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Clock clock,
            Stats stats,
            RetainedOptions options,
            UserBudget users) {
        this.users = users;
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.clock = clock;
        this.stats = stats;
        this.options = options;
        copies = new RetainedCopies(peers, lease, storage, clock, this);
        // Reads share the lane of writes, so that a client finds what it has just published.
        peers.answer(
                Retain.class,
                Lane.PAYLOAD,
                Retained.class,
                (from, request, reply) -> onRetain(request, outcome -> reply.accept(new Retained(outcome))));
        peers.answer(Find.class, Lane.PAYLOAD, RetainedPage.class, (from, find, reply) -> onFind(find, reply));
        peers.answer(Sift.class, Lane.PAYLOAD, Sifted.class, (from, sift, reply) -> reply.accept(onSift(sift)));
        peers.answer(
                AskShare.class,
                Lane.CONTROL,
                Share.class,
                (from, ask, reply) -> lease.then(peers.inThisView(() -> onAskShare(ask, reply))));
        // The first wait is for this broker to have opened its shards.
        peers.answer(
                Transfer.class,
                Lane.PAYLOAD,
                Peers.Done.class,
                (from, transfer, reply) -> storage.whenStored(peers.inThisView(() -> whenLoaded(shards, () -> {
                    transfer.messages.forEach(this::takeIfNewer);
                    storage.whenAllStored(() -> reply.accept(Peers.DONE));
                }))));
    }

    public ShardContents open(Shard store) {
        RetainedShard shard = new RetainedShard(store, users.open(), shards::remove);
        shards.add(shard);
        return shard;
    }

    public RetainedCopies copies() {
        return copies;
    }

    /** How many messages this broker keeps. */
    public int size() {
        return (int) shards.stream().mapToLong(RetainedShard::entryCount).sum();
    }

    /** An empty payload clears the topic. A new view cancels the answer. */
    public void retain(InternalMessage message, Author author, Consumer<PublishOutcome> done) {
        peers.ask(
                ownerOf(message.topic()),
                new Retain(message, author.user(), author.promised()),
                (Retained answer) -> done.accept(answer.outcome));
    }

    /** Asks the topic's owner whether the user could retain this message now. A new view cancels the answer. */
    public void askShare(InternalMessage message, String user, Consumer<Boolean> granted) {
        if (message.payload().length == 0) {
            granted.accept(true);
            return;
        }
        peers.ask(
                ownerOf(message.topic()),
                new AskShare(message.topic(), message.weight(), user),
                (Share share) -> granted.accept(share.granted));
    }

    /** Call it while the broker serves. A new view cancels the answer. */
    public void find(String pattern, String after, long maxBytes, Consumer<RetainedPage> done) {
        List<Long> owners = Topics.hasWildcard(pattern) ? peers.members() : List.of(ownerOf(pattern));
        peers.askEach(
                owners,
                new Find(pattern, after, Math.max(1, maxBytes / owners.size())),
                (Map<Long, RetainedPage> pages) -> done.accept(RetainedScan.join(pages.values())));
    }

    /** Call it while the broker serves. */
    long ownerOf(String topic) {
        return storage.ownerOfSlot(slotOf(topic));
    }

    /** Asks the owner of some topics which of them, by their places, may have a message. A new view cancels the answer. */
    void sift(long owner, List<String> topics, Consumer<List<Integer>> done) {
        peers.ask(owner, new Sift(topics), (Sifted answer) -> done.accept(answer.places));
    }

    /**
     * Moves the messages of stray shards to their slots. It runs before a view serves, when nobody writes, so a move never
     * races a deletion.
     */
    public void sortStrays(Runnable done) {
        Countdown strays = new Countdown(done);
        shards.stream().filter(shard -> storage.isStray(shard.store)).toList().forEach(stray -> {
            Runnable moved = strays.add();
            stray.store.whenLoaded(() -> transfer(stray, "", moved));
        });
        strays.start();
    }

    /** Call it while the broker serves. */
    public void tick() {
        shards.stream()
                .filter(shard -> shard.store.isLoaded())
                .forEach(shard -> stats.add(Drop.EXPIRED, shard.sweep(clock.epochMillis())));
    }

    private void onFind(Find find, Consumer<RetainedPage> reply) {
        List<RetainedShard> sources = Topics.hasWildcard(find.pattern)
                ? shards.stream().filter(shard -> !storage.isStray(shard.store)).toList()
                : List.of(shardOf(find.pattern));
        whenLoaded(
                sources,
                () -> RetainedScan.read(sources, find.pattern, find.after, find.maxBytes, clock.epochMillis(), reply));
    }

    private Sifted onSift(Sift sift) {
        List<Integer> places = new ArrayList<>();
        for (int place = 0; place < sift.topics.size(); place++) {
            String topic = sift.topics.get(place);
            RetainedShard shard = shardOf(topic);
            if (!shard.store.isLoaded() || shard.get(topic) != null) {
                places.add(place);
            }
        }
        return new Sifted(places);
    }

    private static void whenLoaded(List<RetainedShard> awaited, Runnable action) {
        Countdown loads = new Countdown(action);
        awaited.forEach(shard -> shard.store.whenLoaded(loads.add()));
        loads.start();
    }

    /**
     * A shard that is still loading takes a value that would fit even as a new topic, and drops the old one when it comes
     * to it. Anything else needs the old value, so it waits, and that topic's later writes wait behind it.
     */
    private void onRetain(Retain request, Consumer<PublishOutcome> reply) {
        String topic = request.message.topic();
        RetainedShard shard = shardOf(topic);
        if (!shard.store.isLoaded()
                && !shard.hasWaitingWrite(topic)
                && request.message.payload().length > 0
                && shard.store.hasRoom()
                && fitsLimits(request.message, null)
                && (request.promised || users.fitsRetained(request.user, request.message.weight(), true))) {
            write(request, reply);
        } else {
            shard.writeWhenLoaded(topic, () -> write(request, reply));
        }
    }

    private void onAskShare(AskShare ask, Consumer<Share> reply) {
        RetainedShard shard = shardOf(ask.topic);
        if (users.fitsRetained(ask.user, ask.weight, true)) {
            reply.accept(new Share(true));
        } else {
            shard.store.whenLoaded(
                    () -> reply.accept(new Share(grantsShare(ask.user, ask.weight, shard.get(ask.topic)))));
        }
    }

    private void write(Retain request, Consumer<PublishOutcome> reply) {
        InternalMessage message = request.message;
        RetainedShard shard = shardOf(message.topic());
        RetainedShard.Value old = shard.get(message.topic());
        if (message.payload().length == 0) {
            shard.remove(message.topic());
        } else if (!(old == null ? shard.store.hasRoom() : shard.store.hasRoomToReplace())) {
            stats.add(Count.REFUSED_STORED_BYTES, 1);
            reply.accept(PublishOutcome.STORAGE_FULL);
            return;
        } else if (!fitsLimits(message, old)) {
            stats.add(Count.REFUSED_RETAINED_BYTES, 1);
            reply.accept(PublishOutcome.RETAINED_FULL);
            return;
        } else if (!request.promised && !grantsShare(request.user, message.weight(), old)) {
            reply.accept(PublishOutcome.RETAINED_FULL);
            return;
        } else {
            shard.put(message, clock.epochMillis(), request.user);
        }
        shard.store.whenStored(
                () -> lease.then(() -> reply.accept(PublishOutcome.ACCEPTED)),
                () -> reply.accept(PublishOutcome.STORAGE_FULL));
    }

    /** At the limit a value may still be replaced by one that is somewhat larger, as a counter's next often is. */
    boolean fitsLimits(InternalMessage message, RetainedShard.@Nullable Value old) {
        long bytes = message.weight() - (old == null ? 0L : old.weight());
        if (bytes <= 0) {
            return true;
        }
        long indexBytes = 0;
        for (RetainedShard shard : shards) {
            bytes += shard.bytes();
            indexBytes += shard.indexBytes();
        }
        return old == null
                ? bytes <= options.limitBytes() && indexBytes < options.indexBytes()
                : bytes - bytes / 5 <= options.limitBytes();
    }

    private boolean grantsShare(String user, int weight, RetainedShard.@Nullable Value old) {
        long freedBytes = old != null && old.user().equals(user) ? old.weight() : 0;
        return users.grantsRetained(user, weight - freedBytes, freedBytes == 0);
    }

    /** It was acknowledged elsewhere, so no limit applies. */
    private void takeIfNewer(Dated dated) {
        RetainedShard shard = shardOf(dated.message.topic());
        RetainedShard.Value old = shard.get(dated.message.topic());
        if (old == null || old.storedAtMillis() < dated.storedAtMillis) {
            shard.put(dated.message, dated.storedAtMillis, dated.user);
        }
    }

    private void transfer(RetainedShard stray, String after, Runnable done) {
        ViewScope view = peers.view();
        RetainedScan.read(
                List.of(stray),
                RetainedScan.EVERYTHING,
                after,
                TRANSFER_BYTES,
                clock.epochMillis(),
                page -> view.guard(() -> {
                            Map<Long, List<Dated>> byOwner = page.messages().stream()
                                    .map(message -> dated(stray, message))
                                    .collect(Collectors.groupingBy(
                                            dated -> ownerOf(dated.message.topic()),
                                            TreeMap::new,
                                            Collectors.toList()));
                            Countdown owners = new Countdown(() ->
                                    page.resumeAfter().ifPresentOrElse(next -> transfer(stray, next, done), done));
                            byOwner.forEach((owner, messages) -> {
                                Runnable stored = owners.add();
                                peers.ask(owner, new Transfer(messages), (Peers.Done answer) -> stored.run());
                            });
                            owners.start();
                        })
                        .run());
    }

    private static Dated dated(RetainedShard shard, InternalMessage message) {
        RetainedShard.Value value = Objects.requireNonNull(shard.get(message.topic()));
        return new Dated(message, value.storedAtMillis(), value.user());
    }

    private RetainedShard shardOf(String topic) {
        return shardAt(slotOf(topic));
    }

    RetainedShard shardAt(int slot) {
        for (RetainedShard shard : shards) {
            if (shard.store.identity().slot() == slot && !storage.isStray(shard.store)) {
                return shard;
            }
        }
        throw new IllegalStateException("this broker does not own the retained slot " + slot);
    }

    /** Part of the data directory's format. The multiplication spreads topics that differ only in their last characters. */
    static int slotOf(String topic) {
        return ((topic.hashCode() * 0x9E3779B1) >>> 16) % ShardPlanner.RETAINED_SLOTS;
    }
}
