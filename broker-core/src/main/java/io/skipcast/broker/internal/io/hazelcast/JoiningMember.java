package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.Cluster;
import com.hazelcast.config.Config;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleListener;
import com.hazelcast.internal.cluster.impl.ClusterServiceImpl;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.node.membership.Member;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A Hazelcast member from the moment that its port is bound. It joins on a thread of its own, because a member that
 * does not answer holds a join up for half a minute.
 */
public final class JoiningMember {
    private final HazelcastOptions options;
    private final JoinList joinList;
    private final Thread thread;
    private final CompletableFuture<Cluster> bound = new CompletableFuture<>();
    private final CompletableFuture<HazelcastCluster> joined = new CompletableFuture<>();
    private volatile @Nullable Address master;

    /** Trying again will not help. */
    public static final class OlderReleaseException extends IOException {
        private static final long serialVersionUID = 1;

        OlderReleaseException() {
            super("the cluster runs an older release. Stop all of its brokers, and then start them on this release");
        }
    }

    private JoiningMember(
            HazelcastOptions options, Member self, Executor nodeLoop, FatalErrors fatal, JoinList.Resolver resolver) {
        this.options = options;
        joinList = new JoinList(options, resolver);
        thread = new Thread(() -> join(self, nodeLoop, fatal), "skipcast-cluster-join");
        thread.setDaemon(true);
    }

    /** Binds the port, and goes on to join the members that can be reached, or to start alone and merge later. */
    public static JoiningMember start(HazelcastOptions options, Member self, Executor nodeLoop, FatalErrors fatal)
            throws IOException {
        return start(options, self, nodeLoop, fatal, FreshAddresses::of);
    }

    static JoiningMember start(
            HazelcastOptions options, Member self, Executor nodeLoop, FatalErrors fatal, JoinList.Resolver resolver)
            throws IOException {
        JoiningMember member = new JoiningMember(options, self, nodeLoop, fatal, resolver);
        member.thread.start();
        try {
            member.bound.join();
            return member;
        } catch (CompletionException e) {
            throw member.explain(e);
        }
    }

    /** The port that is bound. */
    public int port() {
        return options.port() != 0
                ? options.port()
                : bound.join().getLocalMember().getAddress().getPort();
    }

    /** The member, or null if it has not joined within the limit. Throws if the join has failed. */
    public @Nullable HazelcastCluster awaitJoin(Duration limit) throws IOException {
        try {
            return Deadline.after(limit).await(joined) ? joined.join() : null;
        } catch (CompletionException e) {
            throw explain(e);
        }
    }

    /** What the join waits for. */
    public String waitsFor() {
        // Hazelcast forgets the master between its tries.
        Address named = ((ClusterServiceImpl) bound.join()).getMasterAddress();
        Address known = named == null ? master : named;
        master = known;
        return known == null
                ? "an answer from a broker in cluster.join: "
                        + joinList.resolved().keySet()
                : "an answer from the cluster's oldest broker, at " + new HostPort(known.getHost(), known.getPort());
    }

    /** Gives the join up, or else closes as {@link HazelcastCluster#close} does. */
    public void close(Duration limit) {
        MemberThreads.end(thread);
        joined.thenAccept(cluster -> cluster.close(limit));
    }

    private void join(Member self, Executor nodeLoop, FatalErrors fatal) {
        HazelcastInstance hazelcast = null;
        Config config = null;
        try {
            config = MemberConfig.of(options, self, joinList).addListenerConfig(new ListenerConfig(new OnBound()));
            hazelcast = Hazelcast.newHazelcastInstance(config);
            if (!MemberAttributes.isOfThisRelease(
                    hazelcast.getCluster().getMembers().iterator().next().getAttributes())) {
                throw new OlderReleaseException();
            }
            joined.complete(new HazelcastCluster(hazelcast, options, joinList, nodeLoop, fatal));
        } catch (IOException | RuntimeException | Error e) {
            if (e instanceof Error) {
                fatal.report(e);
            }
            try {
                release(hazelcast, config);
            } finally {
                bound.completeExceptionally(e);
                joined.completeExceptionally(e);
            }
        }
    }

    private static void release(@Nullable HazelcastInstance hazelcast, @Nullable Config config) {
        if (hazelcast != null) {
            hazelcast.getLifecycleService().terminate();
        }
        if (config != null) {
            new MemberThreads(config.getInstanceName()).endAll();
        }
    }

    private IOException explain(CompletionException failure) {
        MemberThreads.end(thread);
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        String why = cause instanceof IllegalStateException && !bound.isCompletedExceptionally()
                ? "it waited in vain for " + waitsFor()
                : cause.getMessage();
        return new IOException(
                "Cannot start the cluster member on " + new HostPort(options.bind(), options.port())
                        + " (cluster.port): " + why,
                cause);
    }

    /** Hazelcast hands a listener the member before it joins. */
    private final class OnBound implements HazelcastInstanceAware, LifecycleListener {
        @Override
        public void setHazelcastInstance(HazelcastInstance hazelcast) {
            bound.complete(hazelcast.getCluster());
        }

        @Override
        public void stateChanged(LifecycleEvent event) {}
    }
}
