package io.skipcast.node;

import io.skipcast.node.codec.Records;
import io.skipcast.node.membership.MemberRef;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.membership.Rendezvous;
import io.skipcast.node.membership.StoredView;
import io.skipcast.node.membership.View;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.session.Sessions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.storage.Estate;
import io.skipcast.node.storage.Replicas;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes over the sessions, wills and retained messages that earlier lives have left, on this disk or in the replica. A
 * large state is taken a step each tick, since a broker that fell silent for the whole of it would be evicted. The
 * journal is held meanwhile: its first batch replaces the disk, and no batch may hold a session without its messages.
 */
final class Inheritance {
    private static final Logger LOG = LoggerFactory.getLogger(Inheritance.class);

    /** One each for sessions, wills, queued and retained messages, and finishing. So little need not wait for ticks. */
    private static final int MAX_STEPS_AT_ONCE = 5;

    /** This broker's part of one journal. */
    private record Share(String source, Estate sessions, Estate retained, boolean whole) {
        boolean isEmpty() {
            return sessions.count() + retained.count() == 0;
        }
    }

    private final Parts parts;
    private final Replicas replicas;
    private final Sessions sessions;
    private final RetainedStore retained;
    private final boolean clustered;
    private final int stepSize;
    private final Optional<StoredView> past;
    private final Deque<Runnable> steps = new ArrayDeque<>();
    private boolean adoptingFromDisk;
    private @Nullable Share onDisk;

    Inheritance(Parts parts, Replicas replicas, Sessions sessions, RetainedStore retained, NodeOptions options) {
        this.parts = parts;
        this.replicas = replicas;
        this.sessions = sessions;
        this.retained = retained;
        clustered = options.cluster().clustered();
        stepSize = options.adoptionStep();
        SortedMap<Long, byte[]> entries = parts.ledger().journal().takeRecovered();
        past = Optional.ofNullable(entries.get(StoredView.JOURNAL_KEY))
                .map(bytes -> Records.decode(StoredView.class, bytes));
        onDisk = share(parts.peers().self(), "the data directory", new Replicas.Contents(entries, true), name -> true);
    }

    /** What the data directory says of its last view. */
    Optional<StoredView> past() {
        return past;
    }

    /** The first view decides what becomes of the disk. A later one starts on the replicas afresh. */
    void installed(View view) {
        Share share = onDisk;
        onDisk = null;
        if (!adoptingFromDisk && !steps.isEmpty()) {
            // The sessions that are in already stay, so their messages must be stored.
            steps.clear();
            steps.add(this::journalQueues);
            tick();
        }
        if (share != null && view.heirs().contains(parts.peers().self())) {
            adoptingFromDisk = true;
            take(share, () -> adoptingFromDisk = false);
        } else if (share != null && !share.isEmpty()) {
            disown(view);
        }
    }

    /** Adopts this broker's share of every orphan, then leaves each session and retained message in one place. */
    void adopt(View view, Consumer<List<Long>> done) {
        long self = parts.peers().self();
        List<Long> members = view.ids();
        Predicate<String> mine = name -> Rendezvous.owner(name, members) == self;
        List<Long> whole = new ArrayList<>();
        Countdown reads =
                new Countdown(() -> sessions.settleRivals(() -> retained.rebalance(() -> done.accept(whole))));
        for (MemberRef seat : orphans(view)) {
            Runnable read = reads.add();
            replicas.read(seat.id(), contents -> share(seat.id(), seat.name(), contents, mine), share -> {
                if (parts.peers().viewNumber() == view.number()) {
                    if (share.whole) {
                        whole.add(seat.id());
                    }
                    take(share, () -> {
                        parts.stats().add(Count.SESSIONS_ADOPTED, share.sessions.count());
                        read.run();
                    });
                }
            });
        }
        reads.start();
    }

    void tick() {
        if (!steps.isEmpty()) {
            steps.remove().run();
            parts.ledger().journal().holdBatches(!steps.isEmpty());
        }
    }

    /** Only for an adoption that is final. In an abandoned view, a journal may be gone because it was adopted. */
    void reportLosses(View view, List<Long> whole) {
        for (MemberRef seat : orphans(view)) {
            boolean heldState = !view.novices().contains(seat.id()) || retained.handedAnyTo(seat.id());
            if (heldState && !whole.contains(seat.id())) {
                reportLoss(seat);
            }
        }
    }

    void activated(View view) {
        retained.activated();
        if (clustered) {
            view.departed().forEach(seat -> replicas.discard(seat.id()));
        }
    }

    private List<MemberRef> orphans(View view) {
        return clustered ? view.orphans() : List.of();
    }

    /** State that the cluster went on without cannot come back, since clients may have deleted or replaced it. */
    private void disown(View view) {
        if (past.map(StoredView::lastWriter).filter(view.adopted()::contains).isEmpty()) {
            parts.ledger().journal().setRecoveredAside();
        } else {
            LOG.info("Discarding the state in the data directory: the cluster has adopted it and moved on");
        }
    }

    /** This comes after all the sessions, so that a message that they share is still stored once. */
    private void journalQueues() {
        if (!sessions.journalSomeAdopted(stepSize)) {
            steps.addFirst(this::journalQueues);
        }
    }

    private Share share(long broker, String source, Replicas.Contents contents, Predicate<String> mine) {
        return new Share(
                source,
                sessions.estate(broker, contents.entries(), mine, stepSize),
                retained.estate(contents.entries(), mine, stepSize),
                contents.whole());
    }

    private void take(Share share, Runnable done) {
        steps.addAll(share.sessions.steps());
        steps.add(this::journalQueues);
        steps.addAll(share.retained.steps());
        steps.add(() -> {
            if (!share.isEmpty()) {
                LOG.info(
                        "Adopted {} sessions and {} retained messages from {}",
                        share.sessions.count(),
                        share.retained.count(),
                        share.source);
            }
            done.run();
        });
        int atOnce = steps.size() <= MAX_STEPS_AT_ONCE ? MAX_STEPS_AT_ONCE : 1;
        // A lone broker has nobody to miss it.
        for (int taken = 0; !steps.isEmpty() && (taken < atOnce || !clustered); taken++) {
            tick();
        }
    }

    private void reportLoss(MemberRef seat) {
        parts.stats().add(Count.STATE_LOSSES, 1);
        LOG.error(
                "State is lost: neither the replica nor a data directory has all that {} had stored. "
                        + "Some of its sessions, queued messages and retained messages may be missing.",
                seat.name());
    }
}
