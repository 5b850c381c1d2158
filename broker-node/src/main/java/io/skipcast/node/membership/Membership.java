package io.skipcast.node.membership;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this broker knows of the others: whom Hazelcast lists, whose links work, which views it has installed, and
 * whether it holds a lease.
 */
final class Membership implements Heartbeats.Owner {
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final int REMEMBERED_DEPARTURES = 1_024;

    final Member self;
    final Heartbeats pulses;
    private final Clock clock;
    private final long leaseNanos;
    private final Set<Long> drained = new LinkedHashSet<>();
    /** Brokers that an installed view has left out. Their state may have been adopted, so they can never come back. */
    private final Set<Long> banned = new LinkedHashSet<>();

    private List<Member> listed = List.of();
    private List<ViewRecord> history = List.of();
    private Optional<StoredView> past;
    private List<Long> writers = List.of();
    private Heartbeats.Exit exit = Heartbeats.Exit.STAYING;
    private long lineage;
    private long promised;
    private long firstViewNumber;
    private long leaseEndNanos = Long.MIN_VALUE;
    private long lastDrainNanos = Long.MIN_VALUE;
    private boolean allListed;
    private String foundingWaitsFor = "";

    Membership(Member self, Optional<StoredView> past, ClusterOptions options, Frames frames, Clock clock) {
        this.self = self;
        this.past = past;
        this.clock = clock;
        this.leaseNanos = options.leaseMillis() * NANOS_PER_MILLI;
        this.promised = past.map(found -> found.roster().number()).orElse(0L);
        this.pulses = new Heartbeats(frames, clock, options.evictionMillis(), this);
    }

    MemberViewState standing() {
        return new MemberViewState(lineage, promised, history, past, writers, List.copyOf(drained), foundingWaitsFor);
    }

    /** Hazelcast's members, oldest first. */
    List<Member> listed() {
        return listed;
    }

    List<Long> listedOthers() {
        return listed.stream().map(Member::id).filter(id -> id != self.id()).toList();
    }

    void setFoundingWaitsFor(String obstacle) {
        foundingWaitsFor = obstacle;
    }

    void setListed(List<Member> members) {
        listed = List.copyOf(members);
        leaseRenewed();
    }

    Heartbeats.Exit exit() {
        return exit;
    }

    void setExit(Heartbeats.Exit next) {
        exit = next;
        pulses.send(listedOthers());
    }

    void promise(long number) {
        promised = number;
    }

    void install(View view) {
        if (history.isEmpty()) {
            firstViewNumber = view.number();
            Stream<Long> inherited = past.filter(found -> view.heirs().contains(self.id())).stream()
                    .flatMap(found -> found.writers().stream());
            writers = Stream.concat(inherited, Stream.of(self.id())).toList();
        }
        lineage = view.lineage();
        past = Optional.empty();
        history =
                Stream.concat(view.history().stream(), Stream.of(view.roster())).toList();
        view.drained().forEach(this::noteDrained);
        banned.addAll(MemberRef.ids(view.departed()));
        while (banned.size() > REMEMBERED_DEPARTURES) {
            banned.remove(banned.iterator().next());
        }
        leaseRenewed();
    }

    ViewRecord activate(Collection<Long> adopted) {
        writers = List.of(self.id());
        ViewRecord active = standing().installed().activated(adopted);
        history = List.of(active);
        drained.removeIf(id -> !active.includes(id));
        return active;
    }

    /** The listed brokers that could share a view with this one, itself among them, with their last pulses. */
    Map<Long, Heartbeats.Pulse> candidates() {
        Map<Long, Heartbeats.Pulse> candidates = new LinkedHashMap<>();
        for (Member member : listed) {
            Heartbeats.Pulse pulse = member.id() == self.id() ? pulse(0) : usablePulse(member.id());
            if (pulse != null) {
                candidates.put(member.id(), pulse);
            }
        }
        return candidates;
    }

    /**
     * Whether a majority has promised not to replace this broker just yet. A member missing from Hazelcast suspends the
     * lease too, because a replica written meanwhile may be on the wrong side of a split.
     */
    boolean hasLease() {
        return allListed && clock.nanos() < leaseEndNanos;
    }

    /** Whether the brokers in reach could form a view. */
    boolean hasMajority() {
        return clock.nanos() < leaseEndNanos
                && ViewPlanner.succeeds(history, candidates().keySet(), drained);
    }

    /** When no departed broker can still be serving on a lease from this one, or from one that has drained. */
    long fenceNanos(View view) {
        long lastGrant = Long.MIN_VALUE;
        for (MemberRef seat : view.departed()) {
            if (!drained.contains(seat.id())) {
                lastGrant = Math.max(lastGrant, Math.max(lastDrainNanos, pulses.grantedByUsNanos(seat.id())));
            }
        }
        // A tenth more allows for clocks that run at different rates.
        return lastGrant == Long.MIN_VALUE ? lastGrant : lastGrant + leaseNanos + leaseNanos / 10;
    }

    /** Why another broker's word means that this one must start again as a newcomer, or null. */
    @Nullable
    String evictedBy(Member other) {
        Heartbeats.Pulse pulse = pulses.latest(other.id());
        ViewRecord theirs = pulse == null ? null : pulse.standing().lastActive().orElse(null);
        if (pulse == null || theirs == null || history.isEmpty() || theirs.includes(self.id())) {
            return null;
        }
        if (pulse.standing().lineage() == lineage) {
            return theirs.number() > firstViewNumber ? "view " + theirs.number() + " went on without it" : null;
        }
        int larger = Integer.compare(
                theirs.members().size(), history.get(0).members().size());
        boolean yields = larger > 0 || (larger == 0 && pulse.standing().lineage() > lineage);
        boolean willStay = pulse.exit() == Heartbeats.Exit.STAYING
                && !history.get(history.size() - 1).includes(other.id());
        return yields && willStay
                ? "it met " + other.name() + ", which belongs to another cluster, and joins that one"
                : null;
    }

    @Override
    public Heartbeats.Pulse pulse(long nowNanos) {
        List<Long> hears =
                listedOthers().stream().filter(id -> usablePulse(id) != null).toList();
        return new Heartbeats.Pulse(nowNanos, standing(), exit, hears);
    }

    @Override
    public boolean grantsLeaseTo(long id) {
        return exit != Heartbeats.Exit.LEFT
                && !history.isEmpty()
                && history.get(history.size() - 1).includes(id);
    }

    @Override
    public void heard(long from, Heartbeats.Pulse pulse) {
        if (pulse.exit() == Heartbeats.Exit.LEFT) {
            noteDrained(from);
        }
        if (pulse.standing().lineage() == lineage) {
            pulse.standing().drained().forEach(this::noteDrained);
        }
    }

    @Override
    public void leaseRenewed() {
        if (history.isEmpty()) {
            return;
        }
        ViewRecord roster = history.get(history.size() - 1);
        List<Long> ids = MemberRef.ids(roster.members());
        allListed = listed.stream().map(Member::id).toList().containsAll(ids);
        List<Long> grantors = new ArrayList<>(List.of(self.id()));
        leaseEndNanos = Long.MAX_VALUE;
        Iterator<Long> latestFirst = ids.stream()
                .filter(id -> id != self.id())
                .sorted(Comparator.comparingLong(pulses::grantedToUsNanos).reversed())
                .iterator();
        while (!roster.hasMajority(grantors, drained) && latestFirst.hasNext()) {
            long grantor = latestFirst.next();
            grantors.add(grantor);
            leaseEndNanos = pulses.grantedToUsNanos(grantor) + leaseNanos;
        }
    }

    private void noteDrained(long id) {
        if (id != self.id() && history.stream().anyMatch(roster -> roster.includes(id)) && drained.add(id)) {
            lastDrainNanos = clock.nanos();
            leaseRenewed();
        }
    }

    private Heartbeats.@Nullable Pulse usablePulse(long id) {
        Heartbeats.Pulse pulse = pulses.latest(id);
        if (pulse == null || pulse.exit() == Heartbeats.Exit.LEFT || banned.contains(id) || drained.contains(id)) {
            return null;
        }
        if (history.isEmpty()
                || pulse.standing().newcomer()
                || history.stream().anyMatch(roster -> roster.includes(id))) {
            return pulse;
        }
        // It has installed a view that this broker has not. That is fine only if the view is a later one of this
        // cluster.
        boolean ahead = pulse.standing().installed().number() > history.get(0).number();
        return pulse.standing().lineage() == lineage && ahead ? pulse : null;
    }
}
