package io.skipcast.broker.internal.node;

import io.skipcast.broker.internal.cluster.Countdown;
import io.skipcast.broker.internal.cluster.Parts;
import io.skipcast.broker.internal.cluster.Past;
import io.skipcast.broker.internal.cluster.Peers;
import io.skipcast.broker.internal.cluster.Rendezvous;
import io.skipcast.broker.internal.cluster.Seat;
import io.skipcast.broker.internal.cluster.View;
import io.skipcast.broker.internal.retained.RetainedStore;
import io.skipcast.broker.internal.session.Sessions;
import io.skipcast.broker.internal.stats.Count;
import io.skipcast.broker.internal.store.Replicas;
import io.skipcast.broker.internal.wire.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes over the sessions, wills and retained messages that earlier lives have left, on this disk or in the replica. */
final class Inheritance {
    private static final Logger LOG = LoggerFactory.getLogger(Inheritance.class);

    private final Parts parts;
    private final Replicas replicas;
    private final Sessions sessions;
    private final RetainedStore retained;
    private final boolean clustered;
    /** Reported only if the view activates. In one that was abandoned, the journal may be gone because it was adopted. */
    private final List<Seat> incomplete = new ArrayList<>();

    private @Nullable SortedMap<Long, byte[]> onDisk;

    Inheritance(Parts parts, Replicas replicas, Sessions sessions, RetainedStore retained, boolean clustered) {
        this.parts = parts;
        this.replicas = replicas;
        this.sessions = sessions;
        this.retained = retained;
        this.clustered = clustered;
        this.onDisk = parts.ledger().journal().takeRecovered();
    }

    /** What the data directory says of its last view. */
    Optional<Past> past() {
        return Optional.ofNullable(onDisk)
                .map(entries -> entries.get(Past.JOURNAL_KEY))
                .map(bytes -> Records.decode(Past.class, bytes));
    }

    /** The first view decides what becomes of the disk. Its first batch replaces what was there, so this cannot wait. */
    void installed(View view) {
        SortedMap<Long, byte[]> entries = onDisk;
        onDisk = null;
        incomplete.clear();
        if (entries != null && view.heirs().contains(parts.peers().self())) {
            take(parts.peers().self(), "the data directory", entries, name -> true);
        } else if (entries != null && entries.size() > 1) {
            LOG.info("Discarding the state in the data directory: the cluster has adopted it and moved on");
        }
    }

    /** Adopts this broker's share of every orphan, then leaves each session and retained message in one place. */
    void adopt(View view, Runnable done) {
        Peers peers = parts.peers();
        Countdown reads = new Countdown(() -> sessions.settleRivals(() -> retained.rebalance(done)));
        for (View.Orphan orphan : clustered ? view.orphans() : List.<View.Orphan>of()) {
            Runnable read = reads.add();
            replicas.read(orphan.seat().id(), contents -> {
                if (peers.viewNumber() == view.number()) {
                    if (orphan.served() && !contents.whole()) {
                        incomplete.add(orphan.seat());
                    }
                    int taken = take(
                            orphan.seat().id(),
                            orphan.seat().name(),
                            contents.entries(),
                            name -> Rendezvous.owner(name, peers.members()) == peers.self());
                    parts.stats().add(Count.SESSIONS_ADOPTED, taken);
                    read.run();
                }
            });
        }
        reads.start();
    }

    void activated(View view) {
        incomplete.forEach(this::reportLoss);
        if (clustered) {
            view.departed().forEach(seat -> replicas.discard(seat.id()));
        }
    }

    private int take(long broker, String source, SortedMap<Long, byte[]> entries, Predicate<String> mine) {
        int sessionCount = sessions.adopt(broker, entries, mine);
        int retainedCount = retained.adopt(entries, mine);
        if (sessionCount + retainedCount > 0) {
            LOG.info("Adopted {} sessions and {} retained messages from {}", sessionCount, retainedCount, source);
        }
        return sessionCount;
    }

    private void reportLoss(Seat seat) {
        parts.stats().add(Count.STATE_LOSSES, 1);
        LOG.error(
                "State is lost: neither the replica nor a data directory has all that {} had stored. "
                        + "Some of its sessions, queued messages and retained messages may be missing.",
                seat.name());
    }
}
