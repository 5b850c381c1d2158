package io.skipcast.node.membership;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.TypedJournal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's place in the cluster. It starts as a newcomer, installs each view that is agreed, and passes that view's
 * {@link ViewActivation}. It serves while the view is active and it holds a lease. It ends by leaving or by being evicted.
 */
public final class Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
    private static final long COMPLAIN_AFTER_MILLIS = 3_000;

    /** The rest of the node. */
    public interface Listener {
        /** The view has changed. Nothing is served until it activates. */
        void installed(View view);

        /** The departed have stopped serving: adopt their state. {@code done} takes the orphans that were read whole. */
        void adopt(View view, Consumer<List<Long>> done);

        /** The adoption is final, even if a later view overtakes this one. Every member found these orphans whole. */
        void adopted(View view, List<Long> whole);

        void activated(View view);

        void evicted(String reason);

        void refused(String reason);
    }

    private final ClusterOptions options;
    private final Frames frames;
    private final Peers peers;
    private final Clock clock;
    private final TypedJournal ledger;
    private final Listener listener;
    private final Membership membership;
    private final ViewAgreement agreement;
    private final ViewActivation barrier;
    private final Election election;
    private @Nullable View view;
    private @Nullable Runnable afterFence;
    private boolean active;
    private long majorityAtAwakeMillis;
    private long storedAtAwakeMillis;
    private boolean unableToStore;
    private long complainAtAwakeMillis = COMPLAIN_AFTER_MILLIS;

    public Cluster(Member self, Optional<StoredView> past, ClusterOptions options, Parts parts, Listener listener) {
        this.options = options;
        this.frames = parts.frames();
        this.peers = parts.peers();
        this.clock = parts.clock();
        this.ledger = parts.ledger();
        this.listener = listener;
        membership = new Membership(self, past, options, frames, clock);
        agreement = new ViewAgreement(membership, peers, options, parts.random(), this::install);
        barrier = new ViewActivation(peers, this::roundCompleted);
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
        return active && membership.exit() != Heartbeats.Exit.LEFT && membership.hasLease();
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
        List<Long> stragglers = barrier.stragglers();
        return active
                ? "a lease from a majority of view " + view.number()
                : names(view.members().stream()
                                .filter(member -> stragglers.contains(member.id()))
                                .toList()) + " to be ready for view " + view.number();
    }

    public boolean draining(long id) {
        Heartbeats.Pulse pulse = membership.pulses.latest(id);
        Heartbeats.Exit exit =
                id == peers.self() ? membership.exit() : pulse == null ? Heartbeats.Exit.STAYING : pulse.exit();
        return exit != Heartbeats.Exit.STAYING;
    }

    /** The smoothed round trip on the link to a broker, or 0 before the first. */
    public double roundTripNanos(long id) {
        return membership.pulses.roundTripNanos(id);
    }

    public void foundingWaitsFor(String obstacle) {
        membership.setFoundingWaitsFor(obstacle);
    }

    public void membersChanged(List<Member> oldestFirst) {
        membership.setListed(oldestFirst);
        membership.pulses.send(membership.listedOthers());
        agreement.consider(false);
    }

    public void startDraining() {
        membership.setExit(Heartbeats.Exit.DRAINING);
    }

    /** Stops serving and voting for good, so that the others need neither a majority with it nor to wait out its lease. */
    public void leave() {
        membership.setExit(Heartbeats.Exit.LEFT);
    }

    /** After {@link #leave}: whether the others have adopted this broker's state, or there is nobody left who could. */
    public boolean released() {
        return view == null
                || evictionReason() != null
                || view.ids().stream()
                        .noneMatch(id ->
                                id != peers.self() && membership.candidates().containsKey(id));
    }

    public void tick() {
        membership.pulses.tick(membership.listedOthers());
        if (membership.exit() == Heartbeats.Exit.LEFT) {
            if (unableToStore && released()) {
                listener.refused("Broker " + membership.self.name()
                        + " has left its cluster, which was waiting for it, because it "
                        + "cannot write its journal. Make room on its disk, and start it again.");
            }
            return;
        }
        leaveIfUnableToStore();
        if (view == null || membership.hasMajority()) {
            majorityAtAwakeMillis = awakeMillis();
        }
        long withoutMajorityMillis = awakeMillis() - majorityAtAwakeMillis;
        String reason =
                withoutMajorityMillis > patienceMillis() ? "it lost the majority of its view" : evictionReason();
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
     * would evict it: if it has only gone deaf, it would soon tell them to drop one another, and their replicas with that.
     */
    private long patienceMillis() {
        boolean master =
                !membership.listed().isEmpty() && membership.listed().get(0).id() == peers.self();
        return master && !options.continueOnSplit()
                ? options.evictionMillis() - options.leaseMillis()
                : 2 * options.evictionMillis();
    }

    private void install(View next) {
        if (options.clustered()) {
            LOG.info("View {}: {}{}", next.number(), names(next.members()), departures(next));
        }
        view = next;
        active = false;
        afterFence = null;
        majorityAtAwakeMillis = awakeMillis();
        membership.install(next);
        peers.enter(next.number(), next.ids());
        barrier.reset();
        election.start(next);
        listener.installed(next);
        store(next, next.roster(), () -> {
            afterFence = () -> barrier.report(ViewActivation.Round.FENCED);
            passFence();
        });
        peers.releaseHeld();
    }

    /** A view waits for every member's journal, so one full disk would stop them all. The replica has its state. */
    private void leaveIfUnableToStore() {
        if (active || !ledger.stuck() || peers.members().size() < 2) {
            storedAtAwakeMillis = awakeMillis();
        } else if (awakeMillis() - storedAtAwakeMillis > options.leaseMillis()) {
            unableToStore = true;
            leave();
        }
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
            case FENCED -> {
                membership.pulses.send(membership.listedOthers());
                listener.adopt(current, whole -> {
                    if (peers.viewNumber() == current.number()) {
                        sync(() -> barrier.reportAdopted(whole));
                    }
                });
            }
            case ADOPTED -> {
                // A later view that this broker has promised is planned on its word that this one was not active.
                if (membership.standing().promised() == current.number()) {
                    List<Long> whole = barrier.adoptedWhole();
                    listener.adopted(current, whole);
                    store(current, membership.activate(whole), () -> barrier.report(ViewActivation.Round.SETTLED));
                }
            }
            case SETTLED -> {
                active = true;
                membership.pulses.send(membership.listedOthers());
                for (MemberRef seat : current.departed()) {
                    frames.forget(seat.id());
                    membership.pulses.forget(seat.id());
                }
                listener.activated(current);
            }
        }
    }

    private void store(View current, ViewRecord roster, Runnable then) {
        List<Long> writers = membership.standing().writers();
        ledger.journal().put(StoredView.JOURNAL_KEY, new StoredView(current.lineage(), roster, writers));
        sync(then);
    }

    private void sync(Runnable then) {
        ledger.whenStored(peers.inThisView(then));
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
            Heartbeats.Pulse pulse = membership.pulses.latest(member.id());
            older &= member.id() != peers.self();
            if (pulse != null
                    && pulse.exit() == Heartbeats.Exit.STAYING
                    && member.name().equals(membership.self.name())
                    && (older || !pulse.standing().newcomer())) {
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
        if (next.drained().contains(member.id())) {
            return "drained";
        }
        if (!membership.listed().contains(member)) {
            return "was evicted: Hazelcast no longer lists it";
        }
        return membership.pulses.latest(member.id()) == null
                ? "was evicted: its broker link at " + member.link() + " does not answer"
                : "was evicted: another member cannot reach it, or its broker link at " + member.link();
    }

    private long awakeMillis() {
        return membership.pulses.awakeMillis();
    }

    private static String names(List<Member> members) {
        return members.stream().map(Member::name).collect(Collectors.joining(", "));
    }
}
