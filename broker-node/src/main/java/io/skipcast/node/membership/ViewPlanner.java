package io.skipcast.node.membership;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a set of brokers may form the next view, and what that view must adopt. */
final class ViewPlanner {
    /** Either a view, or what it is waiting for. */
    record Plan(@Nullable View view, String waitingFor) {
        static Plan waitFor(String reason) {
            return new Plan(null, reason);
        }
    }

    private final long number;
    private final List<Member> members;
    private final List<Long> ids;
    private final Map<Long, MemberViewState> standings;
    private final long freshLineage;

    /** {@code freshLineage} is used if the view founds a cluster, or goes ahead without those it should wait for. */
    ViewPlanner(long number, List<Member> members, Map<Long, MemberViewState> standings, long freshLineage) {
        this.number = number;
        this.members = members;
        this.ids = members.stream().map(Member::id).toList();
        this.standings = standings;
        this.freshLineage = freshLineage;
    }

    /** Whether these brokers may succeed a history. A cluster that has never been active needs all its founders. */
    static boolean succeeds(List<ViewRecord> history, Collection<Long> present, Collection<Long> drained) {
        if (history.stream().noneMatch(ViewRecord::active)) {
            return history.stream().allMatch(roster -> present.containsAll(MemberRef.ids(roster.members())));
        }
        return history.stream().allMatch(roster -> roster.hasMajority(present, drained));
    }

    /** The next view of a running cluster. With {@code fork}, a side without a majority becomes a cluster of its own. */
    Plan succeed(long lineage, boolean fork) {
        List<MemberViewState> veterans =
                standings.values().stream().filter(s -> !s.newcomer()).toList();
        List<ViewRecord> history = merge(veterans);
        List<Long> drained =
                veterans.stream().flatMap(s -> s.drained().stream()).distinct().toList();
        for (Member member : members) {
            MemberViewState standing = standing(member.id());
            boolean known = standing.lineage() == lineage && history.stream().anyMatch(r -> r.includes(member.id()));
            if (!standing.newcomer() && !known) {
                return Plan.waitFor(member.name() + " to notice that it was evicted");
            }
        }
        List<MemberRef> departed = history.stream()
                .flatMap(r -> r.holders().stream())
                .distinct()
                .filter(s -> !ids.contains(s.id()))
                .toList();
        if (succeeds(history, ids, drained)) {
            return plan(lineage, history, history, departed, drained, Set.of(lineage));
        }
        return fork
                ? plan(freshLineage, List.of(), history, departed, drained, Set.of(lineage))
                : Plan.waitFor("a majority of view " + history.get(0).number() + "; missing " + names(departed));
    }

    /** The first view of brokers that have all just started. It waits for everyone who may hold acknowledged state. */
    Plan found(ClusterOptions options) {
        Map<Long, ViewRecord> latest = new TreeMap<>();
        for (MemberViewState standing : standings.values()) {
            standing.past()
                    .ifPresent(past -> latest.merge(
                            past.lineage(), past.roster(), (a, b) -> ViewRecord.BY_AGE.compare(a, b) < 0 ? b : a));
        }
        if (latest.isEmpty() && options.clustered() && members.size() < options.bootstrapSize()) {
            return Plan.waitFor(options.bootstrapSize() + " brokers to found the cluster");
        }
        for (MemberViewState standing : standings.values()) {
            if (latest.isEmpty() && !standing.foundingWaitsFor().isEmpty()) {
                return Plan.waitFor(standing.foundingWaitsFor());
            }
        }
        List<MemberRef> departed = latest.values().stream()
                .flatMap(r -> r.holders().stream())
                .distinct()
                .toList();
        List<MemberRef> missing =
                departed.stream().filter(seat -> !present(seat)).toList();
        if (!missing.isEmpty() && options.clustered() && !options.forceStart()) {
            return Plan.waitFor(
                    names(missing) + " of the last view; set cluster.force-start to go on without their data");
        }
        // Under a new lineage, a missing broker that turns up later brings its state along instead of discarding it.
        long lineage = missing.isEmpty() && !latest.isEmpty()
                ? Collections.max(
                                latest.entrySet(),
                                Comparator.comparingInt(
                                        e -> e.getValue().members().size()))
                        .getKey()
                : freshLineage;
        Set<Long> judged = missing.isEmpty() || options.clustered() ? latest.keySet() : Set.of();
        return plan(lineage, List.of(), List.copyOf(latest.values()), departed, List.of(), judged);
    }

    /** The highest active view that anyone knows, then every later attempt. */
    private static List<ViewRecord> merge(List<MemberViewState> veterans) {
        List<ViewRecord> all = veterans.stream()
                .flatMap(s -> s.history().stream())
                .distinct()
                .sorted(ViewRecord.BY_AGE)
                .toList();
        int base = 0;
        for (int i = 0; i < all.size(); i++) {
            base = all.get(i).active() ? i : base;
        }
        return all.subList(base, all.size());
    }

    /** A directory of one of the {@code judged} lineages is stale unless it belongs to one of the departed. */
    private Plan plan(
            long lineage,
            List<ViewRecord> history,
            List<ViewRecord> sources,
            List<MemberRef> departed,
            List<Long> drained,
            Set<Long> judged) {
        List<Long> departedIds = MemberRef.ids(departed);
        List<Long> heirs = new ArrayList<>();
        Set<Long> inherited = new HashSet<>();
        for (long id : ids) {
            inherited.addAll(standing(id).writers());
            StoredView past = standing(id).past().orElse(null);
            if (past != null
                    && (!judged.contains(past.lineage()) || !Collections.disjoint(past.writers(), departedIds))) {
                heirs.add(id);
                inherited.addAll(past.writers());
            }
        }
        List<MemberRef> orphans =
                departed.stream().filter(seat -> !inherited.contains(seat.id())).toList();
        List<Long> novices = Stream.concat(ids.stream(), departedIds.stream())
                .filter(id -> sources.stream().noneMatch(roster -> roster.hasServed(id)))
                .toList();
        boolean plainJoin = history.size() == 1 && history.get(0).active() && departed.isEmpty() && heirs.isEmpty();
        long generation = plainJoin ? history.get(0).generation() : number;
        List<Long> drainedNow = drained.stream().filter(departedIds::contains).toList();
        List<Long> adopted = ViewRecord.latestAdoptions(sources.stream().flatMap(r -> r.adopted().stream()));
        return new Plan(
                new View(
                        lineage,
                        number,
                        generation,
                        members,
                        history,
                        departed,
                        drainedNow,
                        heirs,
                        orphans,
                        novices,
                        adopted),
                "");
    }

    private boolean present(MemberRef seat) {
        return members.stream()
                .anyMatch(member -> member.name().equals(seat.name())
                        || standing(member.id())
                                .past()
                                .filter(past -> past.writers().contains(seat.id()))
                                .isPresent());
    }

    private MemberViewState standing(long id) {
        return Objects.requireNonNull(standings.get(id));
    }

    private static String names(List<MemberRef> seats) {
        return seats.stream().map(MemberRef::name).distinct().collect(Collectors.joining(", "));
    }
}
