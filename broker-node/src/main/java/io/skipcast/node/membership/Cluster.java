package io.skipcast.node.membership;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Peers;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's place in the cluster. It installs each view that is agreed, and takes it through the
 * phases that {@link MemberPhase} lists.
 */
public final class Cluster {
    /** How often {@link #roundTripNanos} has a new measurement. */
    public static final long ROUND_TRIP_INTERVAL_MILLIS = Heartbeats.INTERVAL_MILLIS;

    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
    private static final long COMPLAIN_AFTER_MILLIS = 3_000;
    private static final long DISK_LAG_MILLIS = 200;
    /** How many eviction timeouts a member may keep a view waiting. */
    private static final int ACTIVATION_TIMEOUTS = 12;

    /** The rest of the node. */
    public interface Listener {
        /** The view has changed. Nothing is served until it activates. */
        void installed(View view);

        /** The departed brokers' standbys have stopped following them, so their shards can be taken over. A new view cancels {@code done}. */
        void adopt(View view, Runnable done);

        void activated(View view);

        void evicted(String reason);

        void refused(String reason);
    }

    private final ClusterOptions options;
    private final Frames frames;
    private final Peers peers;
    private final Clock clock;
    private final ViewStorage storage;
    private final Listener listener;
    private final Membership membership;
    private final ViewAgreement agreement;
    private final ViewActivation activation;
    private final Election election;
    private @Nullable View view;
    private @Nullable Runnable afterFence;
    private MemberPhase phase = MemberPhase.NEWCOMER;
    private long majorityAtAwakeMillis;

    private long leftAtAwakeMillis;
    private long progressAtAwakeMillis;
    private long complainAtAwakeMillis = COMPLAIN_AFTER_MILLIS;

    public Cluster(
            Member self,
            ClusterOptions options,
            Frames frames,
            Peers peers,
            Clock clock,
            RandomGenerator random,
            ViewStorage storage,
            Listener listener) {
        this.options = options;
        this.frames = frames;
        this.peers = peers;
        this.clock = clock;
        this.storage = storage;
        this.listener = listener;
        membership = new Membership(self, storage.lastView(), storage.highestView(), options, frames, clock);
        agreement = new ViewAgreement(membership, peers, options, random, this::diskLags, this::install);
        activation = new ViewActivation(peers, this::roundCompleted);
        election = new Election(peers, clock);
    }

    public @Nullable View view() {
        return view;
    }

    public Election election() {
        return election;
    }

    /** Whether this broker may route and acknowledge at this instant. */
    public boolean serving() {
        return phase == MemberPhase.ACTIVE && membership.exit() != Heartbeats.Exit.LEFT && membership.hasLease();
    }

    /** Whether the broker has been unable to serve for so long that its clients should look elsewhere. */
    public boolean unavailable() {
        return view == null
                || (!serving()
                        && awakeMillis() - majorityAtAwakeMillis > options.evictionMillis() - options.leaseMillis());
    }

    public String waitingFor() {
        if (serving()) {
            return "";
        }
        if (view == null || !agreement.waitingFor().isEmpty()) {
            return agreement.waitingFor().isEmpty() ? "its first view" : agreement.waitingFor();
        }
        if (afterFence != null) {
            return "the leases of the departed brokers to run out";
        }
        List<Long> stragglers = activation.stragglers();
        return phase == MemberPhase.ACTIVE
                ? "a lease from a majority of view " + view.number()
                : inWords(view.members().stream()
                                .filter(member -> stragglers.contains(member.id()))
                                .toList()) + " to be ready for view " + view.number();
    }

    /** The brokers of the last view that a start with no running cluster waits for. */
    public List<String> missing() {
        return agreement.missing();
    }

    /**
     * Stops waiting for a broker, unless it is not {@link #missing}. No majority is counted differently for it. Those that are
     * here found a cluster under a new id, as in a forced start, so if it does return, its state is merged in.
     */
    public boolean declareGone(String name) {
        boolean awaited = missing().contains(name);
        if (awaited) {
            membership.declareGone(name);
        }
        return awaited;
    }

    public boolean draining(long id) {
        Heartbeats.Heartbeat heartbeat = membership.heartbeats.latest(id);
        Heartbeats.Exit exit =
                id == peers.self() ? membership.exit() : heartbeat == null ? Heartbeats.Exit.STAYING : heartbeat.exit();
        return exit != Heartbeats.Exit.STAYING;
    }

    /** Whether a broker's last word to this one was that it leaves because of its disk. */
    public boolean leftForItsDisk(long id) {
        Heartbeats.Heartbeat heartbeat = membership.heartbeats.latest(id);
        return heartbeat != null && heartbeat.unableToStore();
    }

    /** The latest round trip on the link to a broker, or 0 before the first. */
    public long roundTripNanos(long id) {
        return membership.heartbeats.roundTripNanos(id);
    }

    public void foundingWaitsFor(String obstacle) {
        membership.setFoundingWaitsFor(obstacle);
    }

    public void membersChanged(List<Member> oldestFirst) {
        membership.setListed(oldestFirst);
        membership.heartbeats.send(membership.listedOthers());
        agreement.consider(false);
    }

    /** Asks for a new view with the same members, in which shards can move. */
    public void requestView() {
        membership.wantViewAfter(peers.viewNumber());
    }

    /** Tells the others whether all that this broker owns has its second copy. */
    public void setReplicated(boolean replicated) {
        membership.setReplicated(replicated);
    }

    public boolean replicated(long id) {
        Heartbeats.Heartbeat heartbeat = membership.heartbeats.latest(id);
        return id == peers.self()
                ? membership.replicated()
                : heartbeat != null
                        && heartbeat.replicated()
                        && !heartbeat.viewState().newcomer()
                        && heartbeat.viewState().installed().number() == peers.viewNumber();
    }

    /** Whether this broker serves, no member is leaving, and every shard has its second copy. */
    public boolean settled() {
        return serving() && peers.members().stream().allMatch(id -> replicated(id) && !draining(id));
    }

    public void startDraining() {
        membership.setExit(Heartbeats.Exit.DRAINING);
    }

    /** Stops serving and voting for good, so that the others need neither a majority with it nor to wait out its lease. */
    public void leave() {
        membership.setExit(Heartbeats.Exit.LEFT);
    }

    /** After {@link #leave}: whether the others have taken over this broker's shards, or there is nobody left who could. */
    public boolean released() {
        return view == null
                || evictionReason() != null
                || view.ids().stream()
                        .noneMatch(id ->
                                id != peers.self() && membership.candidates().containsKey(id));
    }

    public void tick() {
        membership.heartbeats.tick(membership.listedOthers());
        if (membership.exit() == Heartbeats.Exit.LEFT) {
            // The others may be waiting for a shard that only this broker has, so it does not wait for them for long.
            if (membership.unableToStore()
                    && (released() || awakeMillis() - leftAtAwakeMillis > options.leaseMillis())) {
                listener.refused(
                        "Broker " + membership.self.name()
                                + " has left its cluster, which was waiting for it, because it "
                                + "cannot write to its disk, or read from it. Make room on the disk or mend it, and start the broker again.");
            }
            return;
        }
        leaveIfUnableToStore();
        if (view == null || membership.hasMajority()) {
            majorityAtAwakeMillis = awakeMillis();
        }
        long withoutMajorityMillis = awakeMillis() - majorityAtAwakeMillis;
        String reason = withoutMajorityMillis > patienceMillis()
                ? "it lost the majority of its view"
                : holdsUpTheView() ? "it kept view " + peers.viewNumber() + " waiting for too long" : evictionReason();
        Member namesake = namesake();
        if (reason != null) {
            listener.evicted(reason);
        } else if (namesake != null) {
            listener.refused("The name " + namesake.name() + " is taken by the broker at " + namesake.link()
                    + ". Give each broker its own name.");
        } else {
            agreement.consider(options.continueOnSplit() && withoutMajorityMillis > options.evictionMillis());
            passFence();
            election.tick();
            complain();
        }
    }

    /**
     * How long this broker stays without a majority. Hazelcast's master, its oldest member, goes as soon as the others
     * would evict it: if it has only gone deaf, it would soon tell them to drop one another.
     */
    private long patienceMillis() {
        boolean master =
                !membership.listed().isEmpty() && membership.listed().get(0).id() == peers.self();
        return master && !options.continueOnSplit()
                ? options.evictionMillis() - options.leaseMillis()
                : 2 * options.evictionMillis();
    }

    /** Whatever it waits for, the others must not wait for ever. It starts again as a newcomer, and they go on. */
    private boolean holdsUpTheView() {
        membership.setAdopting(phase == MemberPhase.ADOPTING && storage.isAdopting());
        if (view == null || phase == MemberPhase.ACTIVE || membership.anyAdopting()) {
            progressAtAwakeMillis = awakeMillis();
        }
        return awakeMillis() - progressAtAwakeMillis > ACTIVATION_TIMEOUTS * options.evictionMillis()
                && activation.stragglers().contains(peers.self());
    }

    private void install(View next) {
        if (options.clustered()) {
            LOG.info("View {}: {}{}", next.number(), names(next.members()), departures(next));
        }
        view = next;
        assert next.ids().contains(peers.self()) : "a broker installs only views that include it";
        afterFence = null;
        majorityAtAwakeMillis = awakeMillis();
        membership.setReplicated(false);
        membership.install(next);
        peers.enter(next.number(), next.ids());
        enter(MemberPhase.INSTALLING);
        election.start(next);
        listener.installed(next);
        progressAtAwakeMillis = awakeMillis();
        store(next, next.viewRecord(), () -> activation.report(ViewActivation.Round.INSTALLED));
        peers.resume();
    }

    /** A view waits for every member's disk, and so does each write to a shard that it holds. The standbys have its state. */
    private void leaveIfUnableToStore() {
        long patienceMillis = 2 * options.evictionMillis();
        boolean stuck = storage.failingMillis() > (phase == MemberPhase.ACTIVE ? patienceMillis : options.leaseMillis())
                || storage.waitingMillis() > patienceMillis
                // One read may be a whole journal.
                || storage.readingMillis() > 3 * patienceMillis;
        if (stuck && peers.members().size() > 1) {
            membership.setUnableToStore();
            leftAtAwakeMillis = awakeMillis();
            leave();
        }
    }

    private boolean diskLags() {
        return phase == MemberPhase.ACTIVE
                && Math.max(storage.waitingMillis(), storage.readingMillis()) > DISK_LAG_MILLIS;
    }

    private void passFence() {
        Runnable next = afterFence;
        if (next != null && view != null && clock.nanos() >= membership.fenceNanos(view)) {
            afterFence = null;
            next.run();
        }
    }

    private void roundCompleted(ViewActivation.Round round) {
        View current = Objects.requireNonNull(view);
        switch (round) {
            case INSTALLED -> {
                enter(MemberPhase.ADOPTING);
                membership.heartbeats.send(membership.listedOthers());
                // Shards load while the leases run out. A departed owner acknowledges no write without its standby.
                listener.adopt(current, peers.inThisView(() -> {
                    afterFence = () -> activation.report(ViewActivation.Round.ADOPTED);
                    passFence();
                }));
            }
            case ADOPTED -> {
                // If we have already promised a newer view, we told its proposer that this view never became active.
                // Activating it now would make that false.
                if (membership.viewState().promised() == current.number()) {
                    enter(MemberPhase.SETTLING);
                    store(current, membership.activate(), () -> activation.report(ViewActivation.Round.SETTLED));
                }
            }
            case SETTLED -> {
                enter(MemberPhase.ACTIVE);
                membership.heartbeats.send(membership.listedOthers());
                for (MemberRef ref : current.departed()) {
                    frames.forget(ref.id());
                    membership.heartbeats.forget(ref.id());
                }
                listener.activated(current);
            }
        }
    }

    private void enter(MemberPhase next) {
        LOG.debug("{} goes from {} to {} in view {}", membership.self.name(), phase, next, peers.viewNumber());
        phase = phase.moveTo(next);
    }

    private void store(View current, ViewRecord viewRecord, Runnable then) {
        storage.store(new StoredView(current.clusterId(), viewRecord, peers.self()), peers.inThisView(then));
    }

    private @Nullable String evictionReason() {
        return membership.listed().stream()
                .map(membership::evictedBy)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** A live broker with a better right to this newcomer's name. */
    private @Nullable Member namesake() {
        boolean older = true;
        for (Member member : view == null ? membership.listed() : List.<Member>of()) {
            Heartbeats.Heartbeat heartbeat = membership.heartbeats.latest(member.id());
            older &= member.id() != peers.self();
            if (heartbeat != null
                    && heartbeat.exit() == Heartbeats.Exit.STAYING
                    && member.name().equals(membership.self.name())
                    && (older || !heartbeat.viewState().newcomer())) {
                return member;
            }
        }
        return null;
    }

    private void complain() {
        if (serving()) {
            complainAtAwakeMillis = awakeMillis() + COMPLAIN_AFTER_MILLIS;
        } else if (awakeMillis() > complainAtAwakeMillis) {
            complainAtAwakeMillis = awakeMillis() + 5 * COMPLAIN_AFTER_MILLIS;
            LOG.warn("{} is not serving: it is waiting for {}", membership.self.name(), waitingFor());
        }
    }

    private String departures(View next) {
        return (view == null ? List.<Member>of() : view.members())
                .stream()
                        .filter(member -> !next.ids().contains(member.id()))
                        .map(member -> "; " + member.name() + " " + departureCause(next, member))
                        .collect(Collectors.joining());
    }

    private String departureCause(View next, Member member) {
        Heartbeats.Heartbeat last = membership.heartbeats.latest(member.id());
        if (next.drained().contains(member.id())) {
            if (last == null || last.exit() == Heartbeats.Exit.STAYING) {
                return "left"; // Only another member has heard why.
            }
            return last.unableToStore() ? "left, since its disk is full, fails or hangs" : "drained";
        }
        if (!membership.listed().contains(member)) {
            return "was evicted: Hazelcast no longer lists it";
        }
        return last == null
                ? "was evicted: its broker link at " + member.link() + " does not answer"
                : "was evicted: another member cannot reach it, or its broker link at " + member.link();
    }

    private long awakeMillis() {
        return membership.heartbeats.awakeMillis();
    }

    private static String inWords(List<Member> members) {
        int last = members.size() - 1;
        return last < 1
                ? "broker " + names(members)
                : "brokers " + names(members.subList(0, last)) + " and "
                        + members.get(last).name();
    }

    private static String names(List<Member> members) {
        return members.stream().map(Member::name).collect(Collectors.joining(", "));
    }
}
