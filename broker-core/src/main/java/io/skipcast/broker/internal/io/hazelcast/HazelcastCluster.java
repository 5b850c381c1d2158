package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import io.skipcast.broker.internal.concurrent.Worker;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.node.membership.Member;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One incarnation of a broker as a Hazelcast member. {@link #start} and {@link #close} block; callbacks are on the node. */
public final class HazelcastCluster {
    private static final Logger LOG = LoggerFactory.getLogger(HazelcastCluster.class);
    private static final long CHORES_MILLIS = 250;

    private static final Duration INTERRUPT_INTERVAL = Duration.ofMillis(250);
    private static final int MAX_INTERRUPTS = 120;

    private final HazelcastInstance hazelcast;
    private final Executor nodeLoop;
    private final String host;
    private final int port;
    private final Worker chores = new Worker("skipcast-members");
    private final MemberListWatcher memberList;

    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile Runnable stoppedListener = () -> {};

    private HazelcastCluster(
            HazelcastInstance hazelcast, HazelcastOptions options, JoinList joinList, Executor nodeLoop) {
        this.hazelcast = hazelcast;
        this.nodeLoop = nodeLoop;
        Address advertised = hazelcast.getCluster().getLocalMember().getAddress();
        host = advertised.getHost();
        port = options.port() != 0 ? options.port() : advertised.getPort();
        memberList = new MemberListWatcher(hazelcast.getCluster(), options.secret(), joinList, nodeLoop);
        memberList.refresh();

        hazelcast.getCluster().addMembershipListener(new Changes());
        hazelcast.getLifecycleService().addLifecycleListener(this::onLifecycle);

        chores.runEvery(CHORES_MILLIS, this::doChores);
    }

    /** Joins the members that can be reached, or starts alone and merges with them later. */
    public static HazelcastCluster start(HazelcastOptions options, Member self, Executor nodeLoop) throws IOException {
        return start(options, self, nodeLoop, InetAddress::getAllByName);
    }

    static HazelcastCluster start(HazelcastOptions options, Member self, Executor nodeLoop, JoinList.Resolver resolver)
            throws IOException {
        HazelcastInstance hazelcast = null;
        Config config = null;
        try {
            JoinList joinList = new JoinList(options, resolver);
            config = MemberConfig.of(options, self, joinList);
            hazelcast = Hazelcast.newHazelcastInstance(config);
            if (!MemberAttributes.isOfThisRelease(
                    hazelcast.getCluster().getMembers().iterator().next().getAttributes())) {
                throw new IOException(
                        "the cluster runs an older release. Stop all of its brokers, and then start them on this release");
            }
            return new HazelcastCluster(hazelcast, options, joinList, nodeLoop);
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

    /** The listener gets the whole list, oldest first, and what {@link Founders} waits for: now, on every change, and after a merge. */
    public void listen(BiConsumer<List<Member>, String> membersChanged) {
        memberList.listen(membersChanged);
    }

    /** Sets what to do if Hazelcast stops by itself, as it does after a failed merge. This incarnation is then over. */
    public void whenStopped(Runnable listener) {
        stoppedListener = listener;
    }

    /** Says goodbye to the others for up to {@code limit}, then leaves and ends all its threads. */
    public void close(Duration limit) {
        if (closed.getAndSet(true)) {
            return;
        }
        // On a thread of its own, because only an interrupt cuts the goodbye short.
        Runnable leave = limit.isZero() ? hazelcast.getLifecycleService()::terminate : hazelcast::shutdown;
        Thread leaving = new Thread(leave, "skipcast-cluster-leave");
        leaving.setDaemon(true);
        leaving.start();
        Worker.join(leaving, limit.isZero() ? INTERRUPT_INTERVAL : limit);
        if (!limit.isZero() && leaving.isAlive()) {
            LOG.warn("The other members did not answer within {} ms; leaving anyway", limit.toMillis());
        }
        end(leaving);

        chores.abort();
        endThreads(hazelcast.getName());
    }

    HazelcastInstance instance() {
        return hazelcast;
    }

    private void doChores() {
        try {
            // A merge resets the member list without an event.
            memberList.refresh();

        } catch (RuntimeException e) {
            LOG.debug("Cannot read the member list yet", e);
        }
    }

    private void onMembersChanged() {
        if (!closed.get()) {
            memberList.refresh();
        }
    }

    private void onLifecycle(LifecycleEvent event) {
        if (closed.get()) {
            return;
        }
        if (event.getState() == LifecycleEvent.LifecycleState.MERGED) {
            LOG.warn("This broker was apart from the cluster and has merged into it");
            memberList.refresh();
        } else if (event.getState() == LifecycleEvent.LifecycleState.SHUTTING_DOWN) {
            LOG.error("Hazelcast has stopped by itself");
            nodeLoop.execute(stoppedListener);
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
