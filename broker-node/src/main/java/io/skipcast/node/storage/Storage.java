package io.skipcast.node.storage;

import io.skipcast.node.membership.StoredView;
import io.skipcast.node.membership.View;
import io.skipcast.node.membership.ViewStorage;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.plan.ShardPlacement;
import io.skipcast.node.storage.plan.ShardPlan;
import io.skipcast.node.storage.plan.ShardTable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's shards and standby copies: it assembles this package, and is the node's one way into it. */
public final class Storage implements ViewStorage {
    private static final Logger LOG = LoggerFactory.getLogger(Storage.class);
    private static final long REBALANCE_MILLIS = 3_000;

    /** The rest of the node. */
    public interface Listener {
        boolean draining(long memberId);

        /** Asks for a new view with the same members. */
        void requestView();

        /** Whether the view may go on, although the plan has lost some shards. */
        boolean mayLose(ShardPlan plan);

        /** The disk can no longer be trusted, so the broker must stop. */
        void failed(String reason);
    }

    private final Peers peers;
    private final Clock clock;
    private final Listener listener;
    private final WatchedDisk disk;
    private final WriteQueue queue;
    private final Copies copies;
    private final DiskSpace space;
    private final Replication replication;
    private final Mender mender;
    private final Retries retries;
    private final Backfill backfill;
    private final OwnedShards owned;
    private final ShardTakeover takeover;
    private final ShardHandoff handoff;
    private final ViewFile viewFile;
    private final Optional<StoredView> lastView;
    private final ViewLocal<Long> rebalanceAtMillis;
    private Optional<ShardTable> table;

    public Storage(
            StorageOptions options,
            Recovered recovered,
            Disk device,
            Peers peers,
            Clock clock,
            RandomGenerator random,
            Stats stats,
            Listener listener) {
        this.peers = peers;
        this.clock = clock;
        this.listener = listener;
        disk = new WatchedDisk(device);
        queue = new WriteQueue(disk, clock);
        copies = new Copies(recovered.copies(), disk, queue, clock, random, options.forceMillis(), listener::failed);
        space = new DiskSpace(disk, copies, queue, peers, options, recovered.spareBytes());
        replication = new Replication(peers, copies);
        mender = new Mender(peers, disk, copies, clock, stats, options.absentWaitMillis());
        retries = new Retries(clock);
        backfill = new Backfill(peers, disk, queue, space, mender, retries, options.segmentBytes() / 4);
        Shard.Services services = new Shard.Services(
                peers,
                replication,
                space,
                new LogReader(disk, mender, retries, stats, options.segmentBytes()),
                options);
        owned = new OwnedShards(
                disk,
                copies,
                services,
                retries,
                clock,
                random,
                shard -> new Compactor(shard, disk, clock, stats, options.segmentBytes()));
        takeover = new ShardTakeover(services, clock, copies, queue, owned, backfill, listener);
        handoff = new ShardHandoff(peers, clock, copies, () -> listener.draining(peers.self()));
        new Standby(
                peers, copies, shard -> Optional.ofNullable(owned.find(shard)).ifPresent(owned::close));
        viewFile = new ViewFile(recovered.viewFiles());
        lastView = recovered.view().map(ViewFile.Contents::view);
        table = recovered.view().flatMap(ViewFile.Contents::table);
        rebalanceAtMillis = new ViewLocal<>(peers, () -> Long.MAX_VALUE);
    }

    /** Says what lives in the shards that are opened from now on. */
    public void fillShardsWith(Function<Shard, ShardContents> factory) {
        owned.fillWith(factory);
    }

    /** Runs an action, in the order of the calls, once all that was written so far to the session shards is on this disk and on the standbys'. */
    public void whenStored(Runnable stored) {
        replication.ofSessions().whenStored(stored, null);
    }

    /** The same, but does not wait out a disk that fails. The writes are kept, and may yet be stored. */
    public void whenStored(Runnable stored, Runnable failed) {
        replication.ofSessions().whenStored(stored, failed);
    }

    /** Waits for the retained shards too. */
    public void whenAllStored(Runnable stored) {
        replication.whenAllStored(stored);
    }

    /** The broker that owns a shard in this view, or empty if there is no such shard. */
    public Optional<Long> ownerOf(long shardId) {
        return owner(shard -> shard.shardId() == shardId);
    }

    public long ownerOfSlot(int slot) {
        return owner(shard -> shard.slot() == slot).orElseThrow();
    }

    /** Whether a shard is open only so that its retained messages can be moved to their slots. */
    public boolean isStray(Shard shard) {
        return !shard.isLed();
    }

    /** Opens what this broker owns in the view. A new view cancels {@code done}. */
    public void adopt(View view, Runnable done) {
        takeover.start(view, table, done);
    }

    /** The copies that the view does not use are deleted, unless they may be all that is left of a lost shard. */
    public void activated() {
        takeover.activated();
        ShardPlan plan = Objects.requireNonNull(takeover.plan());
        List.copyOf(owned.all()).stream().filter(this::isStray).forEach(owned::close);
        Set<Long> known = Stream.concat(
                        plan.table().rows().stream().map(ShardTable.Row::shardId),
                        plan.table().retired().stream().map(ShardTable.Retired::shardId))
                .collect(Collectors.toSet());
        for (Copy copy : List.copyOf(copies.all())) {
            Manifest.Identity shard = copy.identity();
            boolean held = plan.assignments().stream()
                    .anyMatch(each ->
                            each.identity().equals(shard) && each.holders().include(peers.self()));
            if (copy.isDebris() || (shard != null && !held && known.contains(shard.shardId()))) {
                copies.delete(copy);
            }
        }
        rebalanceAtMillis.set(clock.millis() + REBALANCE_MILLIS);
    }

    /** Calls back once other brokers have everything that this draining one holds. */
    public void handOff(Runnable safe) {
        handoff.start(safe);
    }

    /** Calls back once all that is on this disk has been forced, and the disk says so. */
    public void checkpoint(Runnable done) {
        replication.send();
        queue.afterAll(() -> copies.whenForced(() -> queue.afterAll(done)));
    }

    /** Whether everything that this broker owns has a second copy. */
    public boolean replicated() {
        return replication.areFollowed()
                && owned.all().stream().allMatch(shard -> !shard.standbys().isEmpty() && shard.standbysFilled());
    }

    public long retainedGeneration() {
        return table.map(ShardTable::retainedGeneration).orElse(0L);
    }

    public long usedBytes() {
        return copies.bytes();
    }

    /** What sets {@link #capacityBytes}: a setting, or the file system. */
    public String bound() {
        return space.bound();
    }

    public long capacityBytes() {
        return space.capacityBytes();
    }

    public boolean nearlyFull() {
        return space.nearlyFull();
    }

    /** What keeps the view from serving, or empty. */
    public String waitingFor() {
        Set<String> names = takeover.awaited();
        return names.isEmpty()
                ? ""
                : String.join(" or ", names)
                        + ", which had the only whole copy of some shards (cluster.absent-copy-wait)";
    }

    public void tick() {
        disk.tick();
        queue.tick();
        copies.tick();
        retries.tick();
        space.tick(clock.millis());
        takeover.tick();
        owned.tick(space.nearlyFull() || owned.all().stream().anyMatch(shard -> shard.room() != DiskSpace.Room.PLENTY));
        if (rebalanceAtMillis.get() != Long.MAX_VALUE) {
            backfill.advance();
            mender.scrub();
            handoff.advance();
            rebalance();
        }
    }

    /** Starts the turn's writes. True if that let anyone go on. */
    public boolean endTurn() {
        boolean moved = replication.endTurn();
        space.endTurn();
        moved |= replication.failing(space.anyFailing() ? this::isFailing : slot -> false);
        copies.forceIfDue();
        owned.endTurn();
        return moved;
    }

    /** Nothing more is written. */
    public void stop() {
        List.copyOf(owned.all()).forEach(owned::close);
    }

    @Override
    public Optional<StoredView> lastView() {
        return lastView;
    }

    @Override
    public long highestView() {
        return LongStream.concat(
                        lastView.stream().mapToLong(view -> view.viewRecord().number()),
                        copies.all().stream()
                                .flatMap(copy -> Stream.ofNullable(copy.complete()))
                                .mapToLong(Manifest::epoch))
                .max()
                .orElse(0);
    }

    /** An active view is stored with its table, and only once the copies that the table speaks of would outlast a power loss. */
    @Override
    public void store(StoredView view, Runnable stored) {
        if (view.viewRecord().active()) {
            table = Optional.of(Objects.requireNonNull(takeover.plan()).table());
            ViewFile.Contents contents = new ViewFile.Contents(view, table);
            copies.whenForced(peers.inThisView(() -> queue.add(viewFile.replace(contents), 0, stored)));
        } else {
            queue.add(viewFile.replace(new ViewFile.Contents(view, table)), 0, stored);
        }
    }

    @Override
    public long failingMillis() {
        return queue.failingMillis();
    }

    @Override
    public long waitingMillis() {
        return Math.max(queue.waitingMillis(), copies.forcingMillis());
    }

    @Override
    public long readingMillis() {
        return disk.readingMillis();
    }

    @Override
    public boolean isAdopting() {
        return owned.isLoading()
                || !takeover.awaited().isEmpty()
                || owned.all().stream().anyMatch(this::isStray) && replication.areFollowed();
    }

    private boolean isFailing(int slot) {
        return owned.all().stream()
                .anyMatch(shard -> shard.identity().slot() == slot && shard.room() == DiskSpace.Room.FAILING);
    }

    private Optional<Long> owner(Predicate<Manifest.Identity> test) {
        for (ShardPlan.Assignment assignment :
                Objects.requireNonNull(takeover.plan()).assignments()) {
            if (test.test(assignment.identity())) {
                return Optional.of(assignment.holders().owner().id());
            }
        }
        return Optional.empty();
    }

    /** Asks for a view in which one of this broker's shards can take its next step, once all of them are ready for one. */
    private void rebalance() {
        boolean anyDraining = peers.members().stream().anyMatch(listener::draining);
        if ((clock.millis() < rebalanceAtMillis.get() && !anyDraining)
                || !owned.all().stream().allMatch(Shard::standbysFilled)) {
            return;
        }
        rebalanceAtMillis.set(clock.millis() + REBALANCE_MILLIS);
        ShardPlacement placement = takeover.placement(listener::draining);
        for (ShardPlan.Assignment assignment :
                Objects.requireNonNull(takeover.plan()).assignments()) {
            Shard shard = owned.find(assignment.identity());
            if (shard != null
                    && (anyDraining
                            ? placement.isDeserted(assignment.holders())
                            : placement.wouldMove(assignment, shard.copy.bytes(), shard.contents()::isMovable))) {
                LOG.debug("The shard {} is ready to move", shard.identity());
                listener.requestView();
            }
        }
    }
}
