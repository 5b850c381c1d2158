package io.skipcast.node.storage;

import io.skipcast.node.membership.View;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.rpc.ViewScope;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.plan.Inventory;
import io.skipcast.node.storage.plan.ShardPlacement;
import io.skipcast.node.storage.plan.ShardPlan;
import io.skipcast.node.storage.plan.ShardPlanner;
import io.skipcast.node.storage.plan.ShardTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings this broker's shards in line with a new view, while nobody serves. The members exchange inventories and each
 * works out the same plan. Each then opens the shards that it owns, stamps them with the view, and has their standbys follow.
 */
final class ShardTakeover {

    private static final long NOT_WAITING = Long.MIN_VALUE;

    private final Peers peers;
    private final Clock clock;
    private final Copies copies;
    private final WriteQueue queue;
    private final OwnedShards owned;
    private final Replication replication;
    private final Backfill backfill;
    private final StorageOptions options;
    private final Storage.Listener listener;
    private final ViewLocal<Round> round;
    private long waitingSinceMillis = NOT_WAITING;

    private static final class Round {
        final Map<Long, Inventory> inventories = new HashMap<>();

        @Nullable
        View view;

        @Nullable
        ShardPlan plan;

        Runnable done = () -> {};
        boolean applied;
    }

    ShardTakeover(
            Shard.Services services,
            Clock clock,
            Copies copies,
            WriteQueue queue,
            OwnedShards owned,
            Backfill backfill,
            Storage.Listener listener) {
        this.peers = services.peers();
        this.replication = services.replication();
        this.options = services.options();
        this.clock = clock;
        this.copies = copies;
        this.queue = queue;
        this.owned = owned;
        this.backfill = backfill;
        this.listener = listener;
        round = new ViewLocal<>(peers, Round::new);
        peers.on(Inventory.class, Lane.CONTROL, this::onInventory);
    }

    void start(View view, Optional<ShardTable> table, Runnable done) {
        round.get().view = view;
        round.get().done = done;
        owned.afterLoad(peers.inThisView(() -> queue.afterAll(peers.inThisView(
                () -> peers.tellAll(new Inventory(table, reports(), listener.draining(peers.self())))))));
    }

    /** That of the current view, once it is known. */
    @Nullable
    ShardPlan plan() {
        return round.get().plan;
    }

    /** Who alone has some shard, while the view waits for them. */
    Set<String> awaited() {
        ShardPlan plan = plan();
        return plan == null || round.get().applied ? Set.of() : plan.absent();
    }

    ShardPlacement placement(LongPredicate draining) {
        View view = Objects.requireNonNull(round.get().view);
        return new ShardPlacement(
                view.members(),
                view.ids().stream().filter(draining::test).collect(Collectors.toSet()),
                options.copies(),
                options.worthMovingBytes());
    }

    void activated() {
        waitingSinceMillis = NOT_WAITING;
    }

    /** A draining broker never gives a shard up. It stops instead, and the next start waits for the others. */
    void tick() {
        if (!awaited().isEmpty()
                && clock.millis() - waitingSinceMillis >= options.absentWaitMillis()
                && !listener.draining(peers.self())) {
            apply();
        }
    }

    private List<Inventory.CopyReport> reports() {
        List<Inventory.CopyReport> reports = new ArrayList<>();
        for (Copy copy : copies.all()) {
            Manifest manifest = copy.complete();
            if (manifest != null) {
                Shard shard = owned.find(manifest.identity());
                Inventory.Use use = shard == null
                        ? Inventory.Use.CLOSED
                        : shard.isLoaded() && shard.contents().isEmpty()
                                ? Inventory.Use.EMPTY
                                : copy.bytes() >= options.worthMovingBytes()
                                                && shard.contents().isMovable()
                                        ? Inventory.Use.MOVABLE
                                        : Inventory.Use.OPEN;
                reports.add(new Inventory.CopyReport(
                        manifest.identity(),
                        manifest.epoch(),
                        manifest.number(),
                        copy.length(manifest.openState()),
                        copy.bytes(),
                        use));
            }
        }
        return reports;
    }

    private void onInventory(long from, Inventory inventory) {
        Round now = round.get();
        now.inventories.put(from, inventory);
        if (now.inventories.size() < peers.members().size()) {
            return;
        }
        ShardPlan plan = ShardPlanner.plan(
                Objects.requireNonNull(now.view),
                now.inventories,
                placement(id -> Objects.requireNonNull(now.inventories.get(id)).draining()));
        now.plan = plan;
        if (plan.absent().isEmpty()) {
            apply();
        } else if (waitingSinceMillis == NOT_WAITING) {
            waitingSinceMillis = clock.millis();
        }
    }

    private void apply() {
        Round now = round.get();
        ShardPlan plan = Objects.requireNonNull(now.plan);
        now.applied = true;
        if (!plan.lost().isEmpty() && !listener.mayLose(plan)) {
            return;
        }
        List<ShardPlan.Assignment> mine = Stream.concat(plan.assignments().stream(), plan.strays().stream())
                .filter(each -> each.holders().owner().id() == peers.self())
                .toList();
        List.copyOf(owned.all()).stream()
                .filter(shard -> mine.stream().noneMatch(each -> each.source().equals(Optional.of(shard.identity()))))
                .forEach(owned::close);
        open(mine.iterator(), new LinkedHashMap<>(), opened -> lead(opened, plan, now.done));
    }

    private void open(
            Iterator<ShardPlan.Assignment> rest,
            Map<ShardPlan.Assignment, Shard> opened,
            Consumer<Map<ShardPlan.Assignment, Shard>> done) {
        while (rest.hasNext()) {
            ShardPlan.Assignment next = rest.next();
            Shard shard = next.source().isEmpty()
                    ? owned.create(next.identity())
                    : owned.find(next.source().get());
            if (shard == null) {
                ViewScope view = peers.view();
                owned.load(
                        next.source().orElseThrow(),
                        loaded -> view.guard(() -> {
                                    opened.put(next, loaded);
                                    open(rest, opened, done);
                                })
                                .run(),
                        view.guard(listener::requestView));
                return;
            }
            opened.put(next, shard);
        }
        done.accept(opened);
    }

    private void lead(Map<ShardPlan.Assignment, Shard> opened, ShardPlan plan, Runnable done) {
        opened.keySet().removeAll(plan.strays());
        opened.forEach((assignment, shard) -> shard.lead(assignment.identity()));
        replication.send();
        Countdown following = new Countdown(() -> {
            replication.allFollowed();
            done.run();
        });
        opened.forEach((assignment, shard) -> assignment
                .holders()
                .standbys()
                .forEach(standby -> backfill.start(
                        shard, standby.id(), assignment.upToDate().contains(standby), following.add())));
        following.start();
    }
}
