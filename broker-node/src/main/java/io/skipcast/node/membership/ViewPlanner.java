package io.skipcast.node.membership;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides whether a set of brokers may form the next view. */
final class ViewPlanner {
    /** Either a view, or what it is waiting for. That may be the {@code missing} brokers of the last view. */
    record Plan(@Nullable View view, String waitingFor, List<String> missing) {
        static Plan waitFor(String reason) {
            return new Plan(null, reason, List.of());
        }
    }

    private final long number;
    private final List<Member> members;
    private final List<Long> ids;
    private final Map<Long, MemberViewState> viewStates;
    private final long freshClusterId;

    /** {@code freshClusterId} is used if the view founds a cluster, or goes ahead without those it should wait for. */
    ViewPlanner(long number, List<Member> members, Map<Long, MemberViewState> viewStates, long freshClusterId) {
        this.number = number;
        this.members = members;
        this.ids = members.stream().map(Member::id).toList();
        this.viewStates = viewStates;
        this.freshClusterId = freshClusterId;
    }

    /** Whether these brokers may succeed a history. A cluster that has never been active needs all its founders. */
    static boolean succeeds(List<ViewRecord> history, Collection<Long> present, Collection<Long> drained) {
        if (history.stream().noneMatch(ViewRecord::active)) {
            return history.stream().allMatch(viewRecord -> present.containsAll(MemberRef.ids(viewRecord.members())));
        }
        return history.stream().allMatch(viewRecord -> viewRecord.hasMajority(present, drained));
    }

    /** The next view of a running cluster. With {@code fork}, a side without a majority becomes a cluster of its own. */
    Plan succeed(long clusterId, boolean fork) {
        List<MemberViewState> veterans =
                viewStates.values().stream().filter(s -> !s.newcomer()).toList();
        List<ViewRecord> history = merge(veterans);
        List<Long> drained =
                veterans.stream().flatMap(s -> s.drained().stream()).distinct().toList();
        for (Member member : members) {
            MemberViewState viewState = viewState(member.id());
            boolean known =
                    viewState.clusterId() == clusterId && history.stream().anyMatch(r -> r.includes(member.id()));
            if (!viewState.newcomer() && !known) {
                return Plan.waitFor(member.name() + " to notice that it was evicted");
            }
        }
        List<MemberRef> departed = history.stream()
                .flatMap(r -> r.holders().stream())
                .distinct()
                .filter(s -> !ids.contains(s.id()))
                .toList();
        if (succeeds(history, ids, drained)) {
            return plan(clusterId, history, departed, drained);
        }
        return fork
                ? plan(freshClusterId, List.of(), departed, drained)
                : Plan.waitFor(
                        "a majority of view " + history.get(0).number() + ", with no word from " + names(departed));
    }

    /** The first view of brokers that have all just started. It waits for everyone who may hold acknowledged state. */
    Plan found(ClusterOptions options) {
        Map<Long, ViewRecord> latest = new TreeMap<>();
        for (MemberViewState viewState : viewStates.values()) {
            viewState
                    .past()
                    .ifPresent(past -> latest.merge(
                            past.clusterId(),
                            past.viewRecord(),
                            (a, b) -> ViewRecord.BY_AGE.compare(a, b) < 0 ? b : a));
        }
        if (latest.isEmpty() && options.clustered() && members.size() < options.bootstrapSize()) {
            return Plan.waitFor(options.bootstrapSize() + " brokers to found the cluster");
        }
        for (MemberViewState viewState : viewStates.values()) {
            if (latest.isEmpty() && !viewState.foundingWaitsFor().isEmpty()) {
                return Plan.waitFor(viewState.foundingWaitsFor());
            }
        }
        List<MemberRef> departed = latest.values().stream()
                .flatMap(r -> r.holders().stream())
                .distinct()
                .toList();
        List<MemberRef> missing = departed.stream().filter(ref -> !present(ref)).toList();
        boolean whole = missing.isEmpty() || isReplaced(missing, departed);
        List<String> awaited = missing.stream()
                .map(MemberRef::name)
                .distinct()
                .filter(name -> viewStates.values().stream()
                        .noneMatch(state -> state.declaredGone().contains(name)))
                .toList();
        if (!whole && !awaited.isEmpty() && options.clustered() && !options.forceStart()) {
            return new Plan(
                    null,
                    String.join(", ", awaited)
                            + " of the last view; to go on without a broker that will not return, use 'skipcast declare-gone' or cluster.force-start",
                    awaited);
        }
        // Under a new cluster id, a missing broker that turns up later brings its state along instead of discarding it.
        long clusterId = whole && !latest.isEmpty()
                ? Collections.max(
                                latest.entrySet(),
                                Comparator.comparingInt(
                                        e -> e.getValue().members().size()))
                        .getKey()
                : freshClusterId;
        return plan(clusterId, List.of(), departed, List.of());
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

    private Plan plan(long clusterId, List<ViewRecord> history, List<MemberRef> departed, List<Long> drained) {
        boolean plainJoin = history.size() == 1 && history.get(0).active() && departed.isEmpty();
        long generation = plainJoin ? history.get(0).generation() : number;
        List<Long> drainedNow =
                drained.stream().filter(MemberRef.ids(departed)::contains).toList();
        return new Plan(new View(clusterId, number, generation, members, history, departed, drainedNow), "", List.of());
    }

    /**
     * A broker that has lost its directory has also lost a name that was made up, and is back as a stranger. Its shards
     * are whole on their standbys.
     */
    private boolean isReplaced(List<MemberRef> missing, List<MemberRef> last) {
        return missing.size() == 1
                && members.size() > 1
                && members.stream()
                        .anyMatch(member -> viewState(member.id()).past().isEmpty()
                                && last.stream().noneMatch(ref -> ref.name().equals(member.name())))
                && last.size() > 2;
    }

    private boolean present(MemberRef ref) {
        return members.stream()
                .anyMatch(member -> member.name().equals(ref.name())
                        || viewState(member.id())
                                .past()
                                .filter(past -> past.memberId() == ref.id())
                                .isPresent());
    }

    private MemberViewState viewState(long id) {
        return Objects.requireNonNull(viewStates.get(id));
    }

    private static String names(List<MemberRef> refs) {
        return refs.stream().map(MemberRef::name).distinct().collect(Collectors.joining(", "));
    }
}
