package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Worker;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.node.membership.Member;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One incarnation of a broker as a Hazelcast member. {@link #close} blocks; callbacks are on the node. */
public final class HazelcastCluster {
    private static final Logger LOG = LoggerFactory.getLogger(HazelcastCluster.class);
    private static final long CHORES_MILLIS = 250;

    private static final Duration TERMINATE_LIMIT = Duration.ofMillis(250);

    private final HazelcastInstance hazelcast;
    private final Executor nodeLoop;
    private final FatalErrors fatal;
    private final String host;
    private final int port;
    private final Worker chores;
    private final MemberListWatcher memberList;
    private final FailureDetector detector;
    private final MemberThreads threads;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean steady = true;
    private volatile Runnable stoppedListener = () -> {};
    private volatile Consumer<String> silenceListener = silent -> {};

    /** Takes over a member that has joined: see {@link JoiningMember}. */
    HazelcastCluster(
            HazelcastInstance hazelcast,
            HazelcastOptions options,
            JoinList joinList,
            Executor nodeLoop,
            FatalErrors fatal) {
        this.hazelcast = hazelcast;
        this.nodeLoop = nodeLoop;
        this.fatal = fatal;
        Address advertised = hazelcast.getCluster().getLocalMember().getAddress();
        host = advertised.getHost();
        port = options.port() != 0 ? options.port() : advertised.getPort();
        memberList = new MemberListWatcher(hazelcast.getCluster(), options.secret(), joinList, nodeLoop);
        memberList.refresh();
        detector = new FailureDetector(hazelcast.getCluster(), options.suspicionMillis());
        hazelcast.getCluster().addMembershipListener(new Changes());
        hazelcast.getLifecycleService().addLifecycleListener(this::onLifecycle);
        threads = new MemberThreads(hazelcast.getName());
        chores = new Worker("skipcast-members", fatal);
        chores.runEvery(CHORES_MILLIS, this::doChores);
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

    /** The listener is told, a few times a second, the addresses of the members that have fallen silent, or nothing. */
    public void whenSilent(Consumer<String> listener) {
        silenceListener = listener;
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
        leaving.setUncaughtExceptionHandler(fatal);
        leaving.start();
        Worker.join(leaving, limit.isZero() ? TERMINATE_LIMIT : limit);
        if (!limit.isZero() && leaving.isAlive()) {
            LOG.warn("The other members did not answer within {} ms; leaving anyway", limit.toMillis());
        }
        MemberThreads.end(leaving);

        chores.abort();
        threads.endAll();
    }

    HazelcastInstance instance() {
        return hazelcast;
    }

    private void doChores() {
        String ended = steady ? threads.findEnded() : null;
        if (ended != null && steady && !closed.get()) {
            fatal.report(new BrokerException("Hazelcast's thread " + ended + " has ended"));
        }
        try {
            // A merge resets the member list without an event.
            memberList.refresh();
            String silent = detector.check().stream()
                    .map(member -> new HostPort(
                                    member.getAddress().getHost(),
                                    member.getAddress().getPort())
                            .toString())
                    .collect(Collectors.joining(", "));
            nodeLoop.execute(() -> silenceListener.accept(silent));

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
        steady = event.getState() == LifecycleEvent.LifecycleState.MERGED;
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
