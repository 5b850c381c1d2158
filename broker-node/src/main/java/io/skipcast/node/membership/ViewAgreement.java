package io.skipcast.node.membership;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns member lists, which brokers hear at different moments, into views that they all share. The oldest broker of
 * the list that it wants sends {@link Prepare}. Each member promises to install no earlier view, and reports its history.
 * If all of them promise, and they have a majority of every view in those histories, it sends {@link Install}.
 */
final class ViewAgreement {
    private static final long FIRST_PATIENCE_MILLIS = 300;
    private static final long LAST_PATIENCE_MILLIS = 2_400;

    @Tag(1)
    record Prepare(long number, long clusterId, List<Long> members) {}

    @Tag(2)
    record Promise(long number, MemberViewState viewState) {}

    @Tag(3)
    record Install(View view) {}

    private record Proposal(long number, List<Member> members, Map<Long, MemberViewState> promises) {}

    private final Membership membership;
    private final Peers peers;
    private final ClusterOptions options;
    private final RandomGenerator random;
    private final BooleanSupplier diskLags;
    private @Nullable Proposal proposal;
    private long patienceMillis = FIRST_PATIENCE_MILLIS;
    private long nextTryAwakeMillis;
    private boolean mayFork;
    private String waitingFor = "the member list";
    private List<String> missing = List.of();

    ViewAgreement(
            Membership membership,
            Peers peers,
            ClusterOptions options,
            RandomGenerator random,
            BooleanSupplier diskLags,
            Consumer<View> install) {
        this.diskLags = diskLags;
        this.membership = membership;
        this.peers = peers;
        this.options = options;
        this.random = random;
        peers.onAcrossViews(Prepare.class, this::onPrepare);
        peers.onAcrossViews(Promise.class, this::onPromise);
        peers.onAcrossViews(Install.class, (from, message) -> {
            long number = message.view.number();
            if (number == membership.viewState().promised()
                    && number > peers.viewNumber()
                    && membership.exit() != Heartbeats.Exit.LEFT) {
                patienceMillis = FIRST_PATIENCE_MILLIS;
                install.accept(message.view);
            }
        });
    }

    /** What keeps the next view from forming, or empty if nothing is known to. */
    String waitingFor() {
        return waitingFor;
    }

    List<String> missing() {
        return missing;
    }

    /** Proposes a view if one is needed and it falls to this broker. */
    void consider(boolean mayForkNow) {
        mayFork = mayForkNow;
        missing = List.of();
        Map<Long, Heartbeats.Heartbeat> candidates = membership.candidates();
        if (!candidates.containsKey(peers.self()) || membership.exit() == Heartbeats.Exit.LEFT) {
            return;
        }
        List<Member> wanted = wanted(candidates);
        if (wanted.isEmpty()) {
            return;
        }
        Map<Long, MemberViewState> viewStates = new LinkedHashMap<>();
        wanted.forEach(member -> viewStates.put(
                member.id(), Objects.requireNonNull(candidates.get(member.id())).viewState()));
        if (viewStates.keySet().equals(Set.copyOf(peers.members()))
                && viewStates.values().stream()
                        .noneMatch(state -> stranded(state) || state.wantsViewAfter() == peers.viewNumber())) {
            waitingFor = "";
            return;
        }
        long number = 1
                + viewStates.values().stream()
                        .mapToLong(MemberViewState::promised)
                        .max()
                        .orElse(0);
        ViewPlanner.Plan plan = plan(number, wanted, viewStates);
        waitingFor = plan.waitingFor();
        missing = plan.missing();
        long now = membership.heartbeats.awakeMillis();
        if (plan.view() != null && wanted.get(0).id() == peers.self() && now >= nextTryAwakeMillis) {
            nextTryAwakeMillis = now + patienceMillis + random.nextLong(patienceMillis);
            patienceMillis = Math.min(LAST_PATIENCE_MILLIS, 2 * patienceMillis);
            proposal = new Proposal(number, wanted, new LinkedHashMap<>());
            Prepare prepare = new Prepare(number, membership.viewState().clusterId(), List.copyOf(viewStates.keySet()));
            prepare.members.forEach(id -> peers.tell(id, prepare));
        }
    }

    /** Whether a proposal that came to nothing has left a member unable to serve in this broker's view. */
    private boolean stranded(MemberViewState viewState) {
        boolean serves = !viewState.newcomer()
                && viewState.installed().number() == peers.viewNumber()
                && viewState.installed().active();
        return viewState.promised() > peers.viewNumber() && !serves;
    }

    /** The members that this broker would like, oldest first, or none if it should only wait. */
    private List<Member> wanted(Map<Long, Heartbeats.Heartbeat> candidates) {
        Map<Long, Member> members = new LinkedHashMap<>();
        membership.listed().forEach(member -> members.put(member.id(), member));
        List<Long> veterans = new ArrayList<>(peers.members());
        veterans.retainAll(candidates.keySet());
        List<Long> newcomers = new ArrayList<>();
        Map<Long, Set<Long>> hears = new HashMap<>();
        Set<String> names = new HashSet<>();
        veterans.forEach(id -> names.add(Objects.requireNonNull(members.get(id)).name()));
        candidates.forEach((id, heartbeat) -> {
            hears.put(id, Set.copyOf(heartbeat.hears()));
            if (!veterans.contains(id)
                    && names.add(Objects.requireNonNull(members.get(id)).name())) {
                (heartbeat.viewState().newcomer() ? newcomers : veterans).add(id);
            }
        });
        List<Long> chosen = ConnectedSubset.choose(veterans, newcomers, hears);
        // A newcomer founds a cluster only when it is sure that no listed broker is in one already.
        if (membership.viewState().newcomer() && (!veterans.isEmpty() || chosen.size() < members.size())) {
            String silent = members.values().stream()
                    .filter(member -> !candidates.containsKey(member.id()))
                    .map(member -> member.name() + " at " + member.link())
                    .collect(Collectors.joining(", "));
            waitingFor = silent.isEmpty() ? "the cluster to admit it" : "a link to " + silent;
            return List.of();
        }
        return chosen.stream()
                .map(id -> Objects.requireNonNull(members.get(id)))
                .toList();
    }

    private ViewPlanner.Plan plan(long number, List<Member> members, Map<Long, MemberViewState> viewStates) {
        ViewPlanner planner = new ViewPlanner(number, members, viewStates, peers.self() + number);
        if (viewStates.values().stream().allMatch(MemberViewState::newcomer)) {
            return planner.found(options);
        }
        return planner.succeed(membership.viewState().clusterId(), mayFork);
    }

    private void onPrepare(long from, Prepare prepare) {
        MemberViewState viewState = membership.viewState();
        // Nobody serves until every member has stored a new view. So a join or a move of shards waits for a disk that
        // lags.
        if (prepare.members.containsAll(peers.members()) && diskLags.getAsBoolean()) {
            return;
        }
        if (prepare.number > viewState.promised()
                && membership.exit() != Heartbeats.Exit.LEFT
                && (viewState.newcomer() || viewState.clusterId() == prepare.clusterId)
                && membership.candidates().keySet().containsAll(prepare.members)) {
            membership.promise(prepare.number);
            peers.tell(from, new Promise(prepare.number, membership.viewState()));
        }
    }

    private void onPromise(long from, Promise promise) {
        Proposal open = proposal;
        if (open == null
                || open.number != promise.number
                || open.members.stream().noneMatch(member -> member.id() == from)) {
            return;
        }
        open.promises.put(from, promise.viewState);
        if (open.promises.size() == open.members.size()) {
            proposal = null;
            View view = plan(open.number, open.members, open.promises).view();
            if (view != null) {
                view.ids().forEach(id -> peers.tell(id, new Install(view)));
            }
        }
    }
}
