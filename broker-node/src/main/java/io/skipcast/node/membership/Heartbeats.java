package io.skipcast.node.membership;

import io.skipcast.node.codec.Records;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Heartbeats over the broker links. Each heartbeat tells what its sender knows, and each echo proves that the link works
 * both ways. An echo from a member of the same view also grants a lease.
 */
final class Heartbeats {
    static final long INTERVAL_MILLIS = 200;

    /** Where a broker is on its way out. One that has {@code LEFT} serves nothing and votes no more. */
    enum Exit {
        STAYING,
        DRAINING,
        LEFT
    }

    /**
     * @param adopting see {@link ViewStorage#isAdopting}
     * @param unableToStore whether the sender has left because of its disk
     */
    record Heartbeat(
            long sentAtNanos,
            MemberViewState viewState,
            Exit exit,
            List<Long> hears,
            boolean replicated,
            boolean adopting,
            boolean unableToStore) {}

    record Echo(long sentAtNanos, boolean grantsLease) {}

    interface Owner {
        Heartbeat heartbeat(long nowNanos);

        boolean grantsLeaseTo(long id);

        void heard(long from, Heartbeat heartbeat);

        void leaseRenewed();
    }

    private static final class Contact {
        @Nullable
        Heartbeat heartbeat;

        long echoedAtAwakeMillis = Long.MIN_VALUE;
        long grantedToUsNanos = Long.MIN_VALUE;
        long grantedByUsNanos = Long.MIN_VALUE;
        long roundTripNanos;
    }

    private final Frames frames;
    private final Clock clock;
    private final long evictionMillis;
    private final Owner owner;
    private final Map<Long, Contact> contacts = new LinkedHashMap<>();
    private long lastTickMillis;
    private long awakeMillis;
    private long nextHeartbeatAwakeMillis;

    Heartbeats(Frames frames, Clock clock, long evictionMillis, Owner owner) {
        this.frames = frames;
        this.clock = clock;
        this.evictionMillis = evictionMillis;
        this.owner = owner;
        this.lastTickMillis = clock.millis();
        frames.on(Frames.Kind.HEARTBEAT, (from, in) -> onHeartbeat(from, Records.read(Heartbeat.class, in)));
        frames.on(Frames.Kind.ECHO, (from, in) -> onEcho(from, Records.read(Echo.class, in)));
    }

    /** Time that leaves out this broker's own pauses, so that it never blames others for a silence it slept through. */
    long awakeMillis() {
        return awakeMillis;
    }

    void tick(Collection<Long> to) {
        long now = clock.millis();
        awakeMillis += Math.min(now - lastTickMillis, INTERVAL_MILLIS);
        lastTickMillis = now;
        if (awakeMillis >= nextHeartbeatAwakeMillis) {
            send(to);
        }
    }

    void send(Collection<Long> to) {
        nextHeartbeatAwakeMillis = awakeMillis + INTERVAL_MILLIS;
        if (!to.isEmpty()) {
            byte[] heartbeat = Records.encode(owner.heartbeat(clock.nanos()));
            to.forEach(id ->
                    frames.item(id, Lane.CONTROL, Frames.Kind.HEARTBEAT).writeRaw(heartbeat, 0, heartbeat.length));
        }
    }

    /** The last heartbeat of a broker whose link works both ways. */
    @Nullable
    Heartbeat latest(long id) {
        Contact contact = contacts.get(id);
        return contact != null && contact.echoedAtAwakeMillis > awakeMillis - evictionMillis ? contact.heartbeat : null;
    }

    /** When this broker sent the last heartbeat that {@code id} answered with a lease. */
    long grantedToUsNanos(long id) {
        return contact(id).grantedToUsNanos;
    }

    long grantedByUsNanos(long id) {
        return contact(id).grantedByUsNanos;
    }

    /** The latest round trip, or 0 before the first. */
    long roundTripNanos(long id) {
        return contact(id).roundTripNanos;
    }

    void forget(long id) {
        contacts.remove(id);
    }

    private void onHeartbeat(long from, Heartbeat heartbeat) {
        Contact contact = contact(from);
        boolean grant = owner.grantsLeaseTo(from);
        if (grant) {
            contact.grantedByUsNanos = clock.nanos();
        }
        Records.write(new Echo(heartbeat.sentAtNanos, grant), frames.item(from, Lane.CONTROL, Frames.Kind.ECHO));
        if (contact.heartbeat == null || contact.heartbeat.sentAtNanos <= heartbeat.sentAtNanos) {
            contact.heartbeat = heartbeat;
            owner.heard(from, heartbeat);
        }
    }

    private void onEcho(long from, Echo echo) {
        Contact contact = contact(from);
        contact.echoedAtAwakeMillis = awakeMillis;
        contact.roundTripNanos = clock.nanos() - echo.sentAtNanos;
        if (echo.grantsLease && echo.sentAtNanos > contact.grantedToUsNanos) {
            contact.grantedToUsNanos = echo.sentAtNanos;
            owner.leaseRenewed();
        }
    }

    private Contact contact(long id) {
        return contacts.computeIfAbsent(id, unused -> new Contact());
    }
}
