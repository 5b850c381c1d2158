package io.skipcast.node.storage.plan;

import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.storage.log.Manifest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out a view's {@link ShardPlan} from its members' inventories. Every member does so, and gets the same plan.
 *
 * <p>An owner acknowledges a write only when every standby of the view has it, and stamps each copy with the view before
 * the view serves. So a complete copy whose epoch is that of the last active view, or later, has every acknowledged
 * write, unless its machine lost power, and the one of them that is furthest on is promoted. No message moves.
 */
public final class ShardPlanner {
    public static final int RETAINED_SLOTS = 16;
    private static final int REMEMBERED_RETIREMENTS = 1_024;
    private static final Comparator<Held> BY_PROGRESS = Comparator.<Held>comparingLong(held -> held.copy.epoch())
            .thenComparingLong(held -> held.copy.number())
            .thenComparingLong(held -> held.copy.stateBytes());

    private record Held(Member member, Inventory.CopyReport copy) {}

    private final View view;
    private final ShardPlacement placement;
    private final ShardTable last;
    /** The complete copies of each shard. */
    private final Map<Manifest.Identity, List<Held>> copies = new LinkedHashMap<>();

    private final Map<Long, Long> retired = new LinkedHashMap<>();
    private final List<ShardPlan.Assignment> assignments = new ArrayList<>();
    private final List<ShardPlan.Assignment> strays = new ArrayList<>();
    private final List<ShardTable.Row> lost = new ArrayList<>();
    private final SortedSet<String> absent = new TreeSet<>();

    private ShardPlanner(View view, Map<Long, Inventory> inventories, ShardPlacement placement) {
        this.view = view;
        this.placement = placement;
        List<ShardTable> tables = new ArrayList<>();
        for (Member member : view.members()) {
            Inventory inventory = Objects.requireNonNull(inventories.get(member.id()));
            inventory.table().ifPresent(tables::add);
            inventory
                    .copies()
                    .forEach(copy -> copies.computeIfAbsent(copy.identity(), shard -> new ArrayList<>())
                            .add(new Held(member, copy)));
        }
        tables.sort(Comparator.<ShardTable, Boolean>comparing(table -> table.clusterId() == view.clusterId())
                .thenComparingLong(ShardTable::view));
        tables.forEach(table -> table.retired().forEach(shard -> retire(shard.shardId(), shard.epoch())));
        last = tables.isEmpty()
                ? new ShardTable(view.clusterId(), 0, 0, List.of(), List.of())
                : tables.get(tables.size() - 1);
    }

    public static ShardPlan plan(View view, Map<Long, Inventory> inventories, ShardPlacement placement) {
        return new ShardPlanner(view, inventories, placement).plan();
    }

    private ShardPlan plan() {
        last.rows().forEach(this::carryOver);
        // What is left was made in a view that never served, or comes from another cluster or an earlier format.
        copies.forEach((shard, held) -> {
            if (newest(held) > retired.getOrDefault(shard.shardId(), -1L)) {
                take(shard, held, newest(held), false);
            }
        });
        addNewShards();
        List<ShardTable.Row> rows = assignments.stream().map(ShardPlanner::row).toList();
        rows.forEach(row -> retired.remove(row.shardId()));
        List<ShardTable.Retired> remembered = retired.entrySet().stream()
                .skip(Math.max(0, retired.size() - REMEMBERED_RETIREMENTS))
                .map(entry -> new ShardTable.Retired(entry.getKey(), entry.getValue()))
                .toList();
        boolean retainedWhole = last.retainedGeneration() != 0
                && lost.stream().allMatch(row -> row.slot() == Manifest.Identity.SESSIONS);
        long generation = retainedWhole ? last.retainedGeneration() : newId(0);
        return new ShardPlan(
                new ShardTable(view.clusterId(), view.number(), generation, rows, remembered),
                assignments,
                strays,
                lost,
                absent);
    }

    private void carryOver(ShardTable.Row row) {
        Manifest.Identity shard = copies.keySet().stream()
                .filter(each -> each.shardId() == row.shardId() && each.clusterId() == last.clusterId())
                .findFirst()
                .orElse(null);
        List<Held> held = shard == null ? List.of() : Objects.requireNonNull(copies.remove(shard));
        List<String> away = row.holders().stream()
                .filter(name -> view.members().stream()
                        .noneMatch(member -> member.name().equals(name)))
                .toList();
        boolean whole = newest(held) >= last.view();
        if (!whole) {
            lost.add(row);
            // A forced start, or a side that goes on alone, has chosen not to wait.
            absent.addAll(last.clusterId() == view.clusterId() ? away : List.of());
        }
        if (shard != null) {
            // An outdated copy goes on under a new id, so that the better one is merged in if it ever returns.
            take(shard, held, Math.min(last.view(), newest(held)), !whole && !away.isEmpty());
        }
    }

    private void take(Manifest.Identity shard, List<Held> held, long currentEpoch, boolean rename) {
        List<Held> current = held.stream()
                .filter(each -> each.copy.epoch() >= currentEpoch || each.copy.isOpen())
                .toList();
        Optional<Member> ideal = placement.idealOwner(shard);
        Held best = Collections.max(
                current,
                Comparator.<Held, Boolean>comparing(each -> each.copy.isOpen())
                        .thenComparing(BY_PROGRESS)
                        .thenComparing(each -> ideal.equals(Optional.of(each.member))));
        boolean sessions = shard.slot() == Manifest.Identity.SESSIONS;
        boolean misplaced =
                sessions ? !best.member.name().equals(shard.home()) : !ideal.equals(Optional.of(best.member));
        boolean stray = !sessions && (shard.slot() == Manifest.Identity.UNSORTED || hasSlot(shard.slot()));
        boolean renamed = rename || shard.clusterId() != view.clusterId();
        boolean needless =
                best.copy.use() == Inventory.Use.EMPTY && (stray || misplaced || (sessions && hasHome(best.member)));
        if (renamed || stray || needless) {
            retire(shard.shardId(), renamed ? newest(held) : view.number());
        }
        if (needless) {
            return;
        }
        if (stray) {
            strays.add(new ShardPlan.Assignment(
                    shard, Optional.of(shard), new ShardPlacement.Holders(best.member, Set.of()), Set.of()));
            return;
        }
        Manifest.Identity identity = renamed
                ? new Manifest.Identity(view.clusterId(), newId(shard.shardId()), shard.slot(), shard.home())
                : shard;
        Set<Member> complete = renamed
                ? Set.of()
                : current.stream().map(Held::member).collect(Collectors.toCollection(LinkedHashSet::new));
        Set<Member> others = complete.stream()
                .filter(member -> !member.equals(best.member))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        boolean movable = best.copy.use() == Inventory.Use.MOVABLE;
        if (movable) {
            current.stream().filter(each -> mayHaveLostWrites(each, best)).forEach(each -> others.remove(each.member));
        }
        ShardPlacement.Holders holders =
                placement.next(identity, new ShardPlacement.Holders(best.member, others), best.copy.bytes(), movable);
        assignments.add(new ShardPlan.Assignment(identity, Optional.of(shard), holders, complete));
    }

    /** A power loss takes writes from a copy and leaves its epoch. So one that restarted catches up before it takes over. */
    private boolean mayHaveLostWrites(Held held, Held best) {
        boolean restarted = view.history().isEmpty() || !view.history().get(0).includes(held.member.id());
        return restarted && BY_PROGRESS.compare(held, best) < 0;
    }

    /** Every slot needs a shard, and every broker one for its new sessions. */
    private void addNewShards() {
        for (int slot = 0; slot < RETAINED_SLOTS; slot++) {
            if (!hasSlot(slot)) {
                Manifest.Identity shard = new Manifest.Identity(view.clusterId(), newId(1 + slot), slot, "");
                create(shard, placement.idealOwner(shard).orElseThrow());
            }
        }
        for (Member member : view.members()) {
            if (!hasHome(member)) {
                create(
                        new Manifest.Identity(
                                view.clusterId(), newId(member.id()), Manifest.Identity.SESSIONS, member.name()),
                        member);
            }
        }
    }

    private void create(Manifest.Identity shard, Member owner) {
        assignments.add(new ShardPlan.Assignment(
                shard,
                Optional.empty(),
                placement.next(shard, new ShardPlacement.Holders(owner, Set.of()), 0, false),
                Set.of()));
    }

    private boolean hasSlot(int slot) {
        return assignments.stream().anyMatch(each -> each.identity().slot() == slot);
    }

    private boolean hasHome(Member member) {
        return assignments.stream()
                .anyMatch(each -> each.holders().owner().equals(member)
                        && each.identity().home().equals(member.name()));
    }

    private void retire(long shardId, long epoch) {
        Long before = retired.remove(shardId);
        retired.put(shardId, before == null ? epoch : Math.max(before, epoch));
    }

    private long newId(long seed) {
        return ShardPlacement.mix(ShardPlacement.mix(view.members().get(0).id(), view.number()), seed) | 1;
    }

    private static long newest(List<Held> held) {
        return held.stream().mapToLong(each -> each.copy.epoch()).max().orElse(-1);
    }

    private static ShardTable.Row row(ShardPlan.Assignment assignment) {
        ShardPlacement.Holders holders = assignment.holders();
        return new ShardTable.Row(
                assignment.identity().shardId(),
                assignment.identity().slot(),
                Stream.concat(Stream.of(holders.owner()), holders.standbys().stream())
                        .map(Member::name)
                        .toList());
    }
}
