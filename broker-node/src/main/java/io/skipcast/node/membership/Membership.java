package io.skipcast.node.membership;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import java.util.Comparator;
import java.util.HashSet;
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
    final Heartbeats heartbeats;
    private final Clock clock;
    private final long leaseNanos;
    private final Set<Long> drained = new LinkedHashSet<>();
    /** Brokers that an installed view has left out. Their shards may have new owners, so they can never come back. */
    private final Set<Long> banned = new LinkedHashSet<>();

    private final Set<String> declaredGone = new LinkedHashSet<>();

    private List<Member> listed = List.of();
    private List<ViewRecord> history = List.of();
    private Optional<StoredView> past;
    private long wantsViewAfter;
    private boolean replicated;
    private boolean adopting;
    private boolean unableToStore;
    private Heartbeats.Exit exit = Heartbeats.Exit.STAYING;
    private long clusterId;
    private long promised;
    private long firstViewNumber;
    private long leaseEndNanos = Long.MIN_VALUE;
    private long lastDrainNanos = Long.MIN_VALUE;
    private boolean allListed;
    private boolean renewed;
    private String foundingWaitsFor = "";

    Membership(
            Member self,
            Optional<StoredView> past,
            long highestView,
            ClusterOptions options,
            Frames frames,
            Clock clock) {
        this.self = self;
        this.past = past;
        this.clock = clock;
        this.leaseNanos = options.leaseMillis() * NANOS_PER_MILLI;
        this.promised = highestView;
        this.heartbeats = new Heartbeats(frames, clock, options.evictionMillis(), this);
    }

    MemberViewState viewState() {
        return new MemberViewState(
                clusterId,
                promised,
                history,
                past,
                List.copyOf(drained),
                foundingWaitsFor,
                wantsViewAfter,
                List.copyOf(declaredGone));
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

    void declareGone(String name) {
        declaredGone.add(name);
    }

    void wantViewAfter(long number) {
        wantsViewAfter = number;
    }

    void setReplicated(boolean now) {
        replicated = now;
    }

    void setAdopting(boolean now) {
        adopting = now;
    }

    /** Whether this broker, or another, says that it is adopting shards. */
    boolean anyAdopting() {
        return candidates().values().stream().anyMatch(Heartbeats.Heartbeat::adopting);
    }

    boolean replicated() {
        return replicated;
    }

    void setUnableToStore() {
        unableToStore = true;
    }

    boolean unableToStore() {
        return unableToStore;
    }

    void setListed(List<Member> members) {
        listed = List.copyOf(members);
        reckonLease();
    }

    Heartbeats.Exit exit() {
        return exit;
    }

    void setExit(Heartbeats.Exit next) {
        exit = next;
        heartbeats.send(listedOthers());
    }

    void promise(long number) {
        promised = number;
    }

    void install(View view) {
        if (history.isEmpty()) {
            firstViewNumber = view.number();
        }
        clusterId = view.clusterId();
        past = Optional.empty();
        declaredGone.clear();
        history = Stream.concat(view.history().stream(), Stream.of(view.viewRecord()))
                .toList();
        view.drained().forEach(this::noteDrained);
        banned.addAll(MemberRef.ids(view.departed()));
        while (banned.size() > REMEMBERED_DEPARTURES) {
            banned.remove(banned.iterator().next());
        }
        reckonLease();
    }

    ViewRecord activate() {
        ViewRecord active = viewState().installed().activated();
        history = List.of(active);
        drained.removeIf(id -> !active.includes(id));
        return active;
    }

    /** The listed brokers that could share a view with this one, itself among them, with their last heartbeats. */
    Map<Long, Heartbeats.Heartbeat> candidates() {
        Map<Long, Heartbeats.Heartbeat> candidates = new LinkedHashMap<>();
        for (Member member : listed) {
            Heartbeats.Heartbeat heartbeat = member.id() == self.id() ? heartbeat(0) : usableHeartbeat(member.id());
            if (heartbeat != null) {
                candidates.put(member.id(), heartbeat);
            }
        }
        return candidates;
    }

    /**
     * Whether a majority has promised not to replace this broker just yet. A member missing from Hazelcast suspends the
     * lease too, since a new view is then on its way.
     */
    boolean hasLease() {
        return allListed && leaseRuns();
    }

    /** Whether the brokers in reach could form a view. One that has banned this broker still answers, but does not count. */
    boolean hasMajority() {
        Map<Long, Heartbeats.Heartbeat> willing = candidates();
        willing.entrySet()
                .removeIf(each ->
                        each.getKey() != self.id() && !each.getValue().hears().contains(self.id()));
        return leaseRuns() && ViewPlanner.succeeds(history, willing.keySet(), drained);
    }

    /** When no departed broker can still be serving on a lease from this one, or from one that has drained. */
    long fenceNanos(View view) {
        long lastGrant = Long.MIN_VALUE;
        for (MemberRef ref : view.departed()) {
            if (!drained.contains(ref.id())) {
                lastGrant = Math.max(lastGrant, Math.max(lastDrainNanos, heartbeats.grantedByUsNanos(ref.id())));
            }
        }
        // A tenth more allows for clocks that run at different rates.
        return lastGrant == Long.MIN_VALUE ? lastGrant : lastGrant + leaseNanos + leaseNanos / 10;
    }

    /** Why another broker's word means that this one must start again as a newcomer, or null. */
    @Nullable
    String evictedBy(Member other) {
        Heartbeats.Heartbeat heartbeat = heartbeats.latest(other.id());
        ViewRecord theirs =
                heartbeat == null ? null : heartbeat.viewState().lastActive().orElse(null);
        if (heartbeat == null || theirs == null || history.isEmpty() || theirs.includes(self.id())) {
            return null;
        }
        if (heartbeat.viewState().clusterId() == clusterId) {
            return theirs.number() > firstViewNumber ? "view " + theirs.number() + " went on without it" : null;
        }
        int larger = Integer.compare(
                theirs.members().size(), history.get(0).members().size());
        boolean yields = larger > 0 || (larger == 0 && heartbeat.viewState().clusterId() > clusterId);
        boolean willStay = heartbeat.exit() == Heartbeats.Exit.STAYING
                && !history.get(history.size() - 1).includes(other.id());
        return yields && willStay
                ? "it met " + other.name() + ", which belongs to another cluster, and joins that one"
                : null;
    }

    @Override
    public Heartbeats.Heartbeat heartbeat(long nowNanos) {
        List<Long> hears = listedOthers().stream()
                .filter(id -> usableHeartbeat(id) != null)
                .toList();
        return new Heartbeats.Heartbeat(nowNanos, viewState(), exit, hears, replicated, adopting, unableToStore);
    }

    @Override
    public boolean grantsLeaseTo(long id) {
        return exit != Heartbeats.Exit.LEFT
                && !history.isEmpty()
                && history.get(history.size() - 1).includes(id);
    }

    @Override
    public void heard(long from, Heartbeats.Heartbeat heartbeat) {
        // A broker that has left may have voted for the sender's view. If this one does not know that view, and stopped
        // counting the leaver, it could take itself for the majority of an earlier one.
        if (heartbeat.viewState().installedNumber()
                > (history.isEmpty() ? 0 : history.get(history.size() - 1).number())) {
            return;
        }
        if (heartbeat.exit() == Heartbeats.Exit.LEFT) {
            noteDrained(from);
        }
        if (heartbeat.viewState().clusterId() == clusterId) {
            heartbeat.viewState().drained().forEach(this::noteDrained);
        }
    }

    @Override
    public void leaseRenewed() {
        renewed = true;
    }

    /** Every echo renews the lease, so its end is worked out only when the last known one has passed. */
    private boolean leaseRuns() {
        long now = clock.nanos();
        if (renewed && now >= leaseEndNanos) {
            reckonLease();
        }
        return now < leaseEndNanos;
    }

    private void reckonLease() {
        renewed = false;
        if (history.isEmpty()) {
            return;
        }
        ViewRecord viewRecord = history.get(history.size() - 1);
        List<Long> ids = MemberRef.ids(viewRecord.members());
        allListed = listed.stream().map(Member::id).toList().containsAll(ids);
        Set<Long> grantors = new HashSet<>(List.of(self.id()));
        leaseEndNanos = Long.MAX_VALUE;
        Iterator<Long> latestFirst = ids.stream()
                .filter(id -> id != self.id())
                .sorted(Comparator.comparingLong(heartbeats::grantedToUsNanos).reversed())
                .iterator();
        while (!viewRecord.hasMajority(grantors, drained) && latestFirst.hasNext()) {
            long grantor = latestFirst.next();
            grantors.add(grantor);
            leaseEndNanos = heartbeats.grantedToUsNanos(grantor) + leaseNanos;
        }
    }

    private void noteDrained(long id) {
        if (id != self.id() && history.stream().anyMatch(viewRecord -> viewRecord.includes(id)) && drained.add(id)) {
            lastDrainNanos = clock.nanos();
            reckonLease();
        }
    }

    private Heartbeats.@Nullable Heartbeat usableHeartbeat(long id) {
        Heartbeats.Heartbeat heartbeat = heartbeats.latest(id);
        if (heartbeat == null
                || heartbeat.exit() == Heartbeats.Exit.LEFT
                || banned.contains(id)
                || drained.contains(id)) {
            return null;
        }
        if (history.isEmpty()
                || heartbeat.viewState().newcomer()
                || history.stream().anyMatch(viewRecord -> viewRecord.includes(id))) {
            return heartbeat;
        }
        // It has installed a view that this broker has not. That is fine only if the view is a later one of this
        // cluster.
        boolean ahead =
                heartbeat.viewState().installed().number() > history.get(0).number();
        return heartbeat.viewState().clusterId() == clusterId && ahead ? heartbeat : null;
    }
}
