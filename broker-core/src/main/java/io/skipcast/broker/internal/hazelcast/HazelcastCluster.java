package io.skipcast.broker.internal.hazelcast;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.map.MapPartitionLostEvent;
import io.skipcast.broker.internal.link.HostPort;
import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.membership.Member;
import io.skipcast.node.storage.Replicas;
import io.skipcast.node.storage.Volume;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One life of a broker as a Hazelcast member. {@link #start} and {@link #close} block; callbacks are on the core. */
public final class HazelcastCluster {
    private static final Logger LOG = LoggerFactory.getLogger(HazelcastCluster.class);
    private static final long CHORES_MILLIS = 250;
    private static final long MIN_WRITE_PATIENCE_MILLIS = 30_000;
    private static final Duration INTERRUPT_INTERVAL = Duration.ofMillis(250);
    private static final int MAX_INTERRUPTS = 120;

    private final HazelcastInstance hazelcast;
    private final Executor core;
    private final String host;
    private final int port;
    private final Worker chores = new Worker("skipcast-replica-reader");
    private final Roster roster;
    private final JournalMap ownJournal;
    private final ReplicaVolume replica;
    private final ReplicaReader replicas;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile Runnable stoppedListener = () -> {};

    private HazelcastCluster(
            HazelcastInstance hazelcast, HazelcastOptions options, long selfId, JoinList joinList, Executor core) {
        this.hazelcast = hazelcast;
        this.core = core;
        Address advertised = hazelcast.getCluster().getLocalMember().getAddress();
        host = advertised.getHost();
        port = options.port() != 0 ? options.port() : advertised.getPort();
        roster = new Roster(hazelcast.getCluster(), options.secret(), joinList, core);
        roster.refresh();
        ownJournal = new JournalMap(hazelcast, selfId);
        Duration patience = Duration.ofMillis(Math.max(MIN_WRITE_PATIENCE_MILLIS, 2 * options.evictionMillis()));
        replica = new ReplicaVolume(ownJournal, new ChunkCipher(options.secret(), selfId), roster, core, patience);
        replicas = new ReplicaReader(hazelcast, options.secret(), roster, chores, core);
        hazelcast.getCluster().addMembershipListener(new Changes());
        hazelcast.getLifecycleService().addLifecycleListener(this::onLifecycle);
        hazelcast.getMap(MemberConfig.JOURNALS).addPartitionLostListener(this::onPartitionLost);
        chores.runEvery(CHORES_MILLIS, this::doChores);
    }

    /** Joins the members that can be reached, or starts alone and merges with them later. */
    public static HazelcastCluster start(HazelcastOptions options, Member self, Executor core) throws IOException {
        return start(options, self, core, InetAddress::getAllByName);
    }

    static HazelcastCluster start(HazelcastOptions options, Member self, Executor core, JoinList.Resolver resolver)
            throws IOException {
        HazelcastInstance hazelcast = null;
        Config config = null;
        try {
            JoinList joinList = new JoinList(options, resolver);
            config = MemberConfig.of(options, self, joinList);
            hazelcast = Hazelcast.newHazelcastInstance(config);
            return new HazelcastCluster(hazelcast, options, self.id(), joinList, core);
        } catch (IOException | RuntimeException e) {
            if (hazelcast != null) {
                hazelcast.getLifecycleService().terminate();
            }
            if (config != null) {
                endThreads(config.getInstanceName());
            }
            throw new IOException(
                    "Cannot start the cluster member on " + new HostPort(options.bind(), options.port())
                            + " (cluster.port): " + e.getMessage(),
                    e);
        }
    }

    /** The address at which other members reach this one. */
    public String host() {
        return host;
    }

    /** The port that is bound. */
    public int port() {
        return port;
    }

    public Volume replica() {
        return replica;
    }

    public Replicas replicas() {
        return replicas;
    }

    /**
     * Starts the callbacks.
     *
     * @param membersChanged gets the whole list, oldest first, and what {@link Founders} waits for: now, on every change, and after a merge
     * @param replicaLost runs when this broker's journal must be written to the replica again
     */
    public void listen(BiConsumer<List<Member>, String> membersChanged, Runnable replicaLost) {
        replica.whenLost(replicaLost);
        roster.listen(membersChanged);
    }

    /** Sets what to do if Hazelcast stops by itself, as it does after a failed merge. This life is then over. */
    public void whenStopped(Runnable listener) {
        stoppedListener = listener;
    }

    /** Hands this member's partitions to the others for up to {@code limit}, then leaves and ends all its threads. */
    public void close(Duration limit) {
        if (closed.getAndSet(true)) {
            return;
        }
        // On a thread of its own, because only an interrupt cuts the handover short.
        Runnable leave = limit.isZero() ? hazelcast.getLifecycleService()::terminate : hazelcast::shutdown;
        Thread leaving = new Thread(leave, "skipcast-cluster-leave");
        leaving.setDaemon(true);
        leaving.start();
        Worker.join(leaving, limit.isZero() ? INTERRUPT_INTERVAL : limit);
        if (!limit.isZero() && leaving.isAlive()) {
            LOG.warn("The replicas were not handed over within {} ms; leaving anyway", limit.toMillis());
        }
        end(leaving);
        replica.close();
        chores.abort();
        endThreads(hazelcast.getName());
    }

    HazelcastInstance instance() {
        return hazelcast;
    }

    private void doChores() {
        try {
            // A merge resets the member list without an event.
            roster.refresh();
            replica.removeTrimmed();
            replicas.removeDiscarded();
        } catch (RuntimeException e) {
            LOG.debug("Cannot tidy the replicas yet", e);
        }
    }

    private void onMembersChanged() {
        if (!closed.get()) {
            roster.refresh();
            replica.checkSoon();
        }
    }

    private void onLifecycle(LifecycleEvent event) {
        if (closed.get()) {
            return;
        }
        if (event.getState() == LifecycleEvent.LifecycleState.MERGED) {
            LOG.warn("This broker was apart from the cluster and has merged into it. Its replica is written again");
            roster.refresh();
            replica.reportLoss();
        } else if (event.getState() == LifecycleEvent.LifecycleState.SHUTTING_DOWN) {
            LOG.error("Hazelcast has stopped by itself");
            core.execute(stoppedListener);
        }
    }

    private void onPartitionLost(MapPartitionLostEvent event) {
        if (!closed.get() && event.getPartitionId() == ownJournal.partitionId()) {
            LOG.error("Both copies of the partition that holds this broker's replica were lost. It is written again");
            replica.reportLoss();
        }
    }

    /** Hazelcast tells its threads to end, but does not wait for all of them. */
    private static void endThreads(String instanceName) {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith("hz." + instanceName + ".")) {
                end(thread);
            }
        }
    }

    /** Hazelcast waits for several things in turn, and an interrupt ends only one of the waits. */
    private static void end(Thread thread) {
        for (int i = 0; i < MAX_INTERRUPTS && thread.isAlive(); i++) {
            thread.interrupt();
            Worker.join(thread, INTERRUPT_INTERVAL);
        }
        if (thread.isAlive()) {
            LOG.warn("The thread {} has not ended", thread.getName());
        }
    }

    private final class Changes implements MembershipListener {
        @Override
        public void memberAdded(MembershipEvent event) {
            onMembersChanged();
        }

        @Override
        public void memberRemoved(MembershipEvent event) {
            onMembersChanged();
        }
    }
}
