package io.skipcast.broker.internal.io.hazelcast;

import static io.skipcast.broker.testing.TestCluster.freePort;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.cluster.impl.ClusterServiceImpl;
import com.hazelcast.internal.networking.nio.NioThread;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.concurrent.ChildJvm;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Worker;
import io.skipcast.broker.internal.io.link.ClusterSecret;
import io.skipcast.broker.testing.LogCapture;
import io.skipcast.node.membership.Member;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HazelcastClusterTest {
    private static final String LOOPBACK = "127.0.0.1";
    private static final long EVICTION_MILLIS = 5_000;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();
    private final FatalErrors fatal = new FatalErrors();
    private final Worker nodeLoop = new Worker("core", fatal);
    private final List<Broker> started = new ArrayList<>();
    private Path secretFile;
    private ClusterSecret secret;

    @BeforeEach
    void makeSecret(@TempDir Path folder) throws IOException {
        secretFile =
                Files.writeString(folder.resolve("secret"), UUID.randomUUID().toString());
        secret = ClusterSecret.read(secretFile);
    }

    @AfterEach
    void closingLeavesNoThread() {
        started.forEach(broker -> broker.cluster.close(Duration.ZERO));
        nodeLoop.finish();
        fatal.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !earlierThreads.contains(thread))
                .extracting(Thread::getName)
                .noneMatch(name -> name.startsWith("hz.") || name.startsWith("skipcast"));
    }

    /** A member that lasts until its parent ends. */
    static final class Bystander {
        public static void main(String[] arguments) throws IOException {
            ClusterSecret secret = ClusterSecret.read(Path.of(arguments[0]));
            HazelcastCluster cluster = JoiningMember.start(
                            options(0, secret, arguments[1]), member(9), task -> {}, new FatalErrors())
                    .awaitJoin(PATIENCE);
            System.out.println("joined " + cluster.port());
            System.in.readAllBytes();
            cluster.close(Duration.ZERO);
        }
    }

    @Test
    void survivorsHearOfACrashAndKeepTheirOrder() throws IOException {
        Broker a = new Broker(1);
        Broker b = new Broker(2, a.address());
        Broker c = new Broker(-3, a.address());
        await(() -> b.members.equals(List.of(member(1), member(2), member(-3))));

        a.cluster.close(Duration.ZERO);

        await(() -> c.members.equals(List.of(member(2), member(-3))));
    }

    @Test
    void aBrokerOfAnotherReleaseIsLeftOutAndItsClusterIsNotJoined() throws IOException {
        Broker a = new Broker(1);
        HazelcastOptions options = options(0, secret, a.address());
        Config config = MemberConfig.of(options, member(2), new JoinList(options, InetAddress::getAllByName));
        config.getMemberAttributeConfig().removeAttribute("protocol");
        try (LogCapture log = new LogCapture()) {
            HazelcastInstance old = Hazelcast.newHazelcastInstance(config);
            try {
                log.awaitLine("runs another release");
                assertThat(a.members).containsExactly(member(1));
                a.cluster.close(Duration.ZERO);
                await(() -> old.getCluster().getMembers().size() == 1);

                assertThatThrownBy(() -> new Broker(
                                3,
                                LOOPBACK + ":"
                                        + old.getCluster()
                                                .getLocalMember()
                                                .getAddress()
                                                .getPort()))
                        .hasMessageContaining("the cluster runs an older release");
            } finally {
                old.getLifecycleService().terminate();
            }
        }
        await(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().contains(config.getInstanceName())));
    }

    @Test
    void clustersMergeOnceANameResolves() throws IOException {
        AtomicBoolean known = new AtomicBoolean();
        JoinList.Resolver dns = host -> {
            if (!known.get()) {
                throw new UnknownHostException(host);
            }
            return InetAddress.getAllByName(LOOPBACK);
        };
        int portA = freePort();
        int portB = freePort();
        Broker a = new Broker(1, options(portA, secret, "brokers:" + portA, "brokers:" + portB), dns);
        Broker b = new Broker(2, options(portB, secret, "brokers:" + portA, "brokers:" + portB), dns);
        await(() -> b.members.equals(List.of(member(2))));

        known.set(true);
        await(() -> a.members.size() == 2 && a.members.equals(b.members));
        assertThat(fatal.happened()).isFalse();
    }

    @Test
    void aFrozenMemberIsDropped() throws Exception {
        Broker a = new Broker(1);
        try (ChildJvm child = new ChildJvm(Bystander.class, secretFile.toString(), a.address())) {
            assertThat(child.next("joined ")).isNotNull();
            await(() -> a.members.size() == 2);

            child.freeze();
            await(() -> a.members.equals(List.of(member(1))));
        }
    }

    @Test
    void aFrozenMemberHoldsUpNeitherAJoinNorAGoodbye() throws Exception {
        HazelcastOptions patient =
                new HazelcastOptions(LOOPBACK, 0, null, List.of(), secret, 600_000, new LinkedHashSet<>());
        Broker a = new Broker(1, patient, InetAddress::getAllByName);
        try (ChildJvm child = new ChildJvm(Bystander.class, secretFile.toString(), a.address())) {
            int frozenPort = Integer.parseInt(child.next("joined "));

            child.freeze();

            Broker joiner = new Broker(2, a.address());
            CompletableFuture<String> silent = new CompletableFuture<>();
            joiner.cluster.whenSilent(addresses -> {
                if (addresses.contains(":" + frozenPort)) {
                    silent.complete(addresses);
                }
            });
            assertThat(silent).succeedsWithin(PATIENCE);

            a.cluster.close(Duration.ofMillis(200));
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().endsWith("cluster-leave"));
            new ServerSocket(a.cluster.port(), 1, InetAddress.getByName(LOOPBACK)).close();
        }
    }

    /** Hazelcast reads the time as the wall clock plus an offset, so a step of the offset is a step of its clock. */
    @Test
    void aStepOfAnyMembersClockEitherWayDropsNobody() throws IOException {
        Broker a = new Broker(1);
        Broker b = new Broker(2, a.address());
        await(() -> a.members.size() == 2);
        Set<com.hazelcast.cluster.Member> before = a.service().getMembers();
        for (Broker stepped : List.of(a, b)) {
            for (long stepMillis : List.of(60_000L, -60_000L)) {
                stepped.service()
                        .getClusterClock()
                        .setMasterTime(stepped.service().getClusterTime() + stepMillis);
                awaitHeartbeats(a, b);
                assertThat(a.service().getMembers()).isEqualTo(before);
                assertThat(b.service().getMembers()).isEqualTo(before);
            }
        }
    }

    @Test
    void anErrorThatEndsOneOfHazelcastsThreadsIsFatal() throws IOException {
        CompletableFuture<BrokerException> stop = new CompletableFuture<>();
        fatal.start(stop::complete);
        String name = new Broker(1).cluster.instance().getName();
        NioThread reader = (NioThread) Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("hz." + name + ".IO.thread-in-0"))
                .findFirst()
                .orElseThrow();

        reader.addTaskAndWakeup(() -> {
            throw new InternalError("on purpose");
        });

        await(stop::isDone);
        assertThat(stop.join()).hasMessageContaining(reader.getName());
    }

    @Test
    void aMemberIsLockedDownAndAGoodGuest() throws IOException {
        Map<Object, Object> properties = Map.copyOf(System.getProperties());
        int port = freePort();
        HazelcastOptions advertised = new HazelcastOptions(
                LOOPBACK, port, "localhost:" + port, List.of(), secret, EVICTION_MILLIS, new LinkedHashSet<>());
        Broker a = new Broker(1, advertised, InetAddress::getAllByName);
        assertThat(a.address()).isEqualTo(LOOPBACK + ":" + port);
        assertThat(Map.copyOf(System.getProperties())).isEqualTo(properties);

        HazelcastInstance hazelcast = a.cluster.instance();
        IMap<String, Object> map = hazelcast.getMap("test");
        map.set("serializable", new BitSet());
        assertThatThrownBy(() -> map.get("serializable")).hasStackTraceContaining("java.util.BitSet is not allowed");
        assertThatThrownBy(() -> map.set("compact", member(1))).isInstanceOf(HazelcastSerializationException.class);

        assertThatThrownBy(() -> new Broker(2, options(port, secret), InetAddress::getAllByName))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(LOOPBACK + ":" + port + " (cluster.port)");
        Broker stranger = new Broker(3, options(0, ClusterSecret.NONE, a.address()), InetAddress::getAllByName);
        await(() -> stranger.members.equals(List.of(member(3))));
    }

    @Test
    void aNameStandsForAllItsAddresses() {
        JoinList.Resolver dns =
                host -> new InetAddress[] {InetAddress.getByName("127.0.0.2"), InetAddress.getByName("::1")};
        assertThat(new JoinList(options(5, secret, "brokers"), dns).getMembers())
                .containsExactly("127.0.0.2:5", "[0:0:0:0:0:0:0:1]:5");
    }

    @Test
    void aMergeIsSoughtWithSeedsAndFormerMembersThatListen() throws IOException {
        InetAddress loopback = InetAddress.getByName(LOOPBACK);
        try (ServerSocket self = new ServerSocket(0, 5, loopback);
                ServerSocket seed = new ServerSocket(0, 5, loopback);
                ServerSocket former = new ServerSocket(0, 5, loopback);
                Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(loopback, 0));
            String[] seeds = Stream.of(self.getLocalPort(), seed.getLocalPort(), deaf.getLocalPort())
                    .map(port -> LOOPBACK + ":" + port)
                    .toArray(String[]::new);
            JoinList list = new JoinList(options(0, secret, seeds), InetAddress::getAllByName);
            InetSocketAddress own = new InetSocketAddress(loopback, self.getLocalPort());
            list.membersChanged(List.of(own, new InetSocketAddress(loopback, former.getLocalPort())));
            list.membersChanged(List.of(own));
            assertThat(list.getMembers()).containsExactlyInAnyOrder(seeds[1], LOOPBACK + ":" + former.getLocalPort());
        }
    }

    @Test
    void attributesAreBoundToTheSecret() {
        Map<String, String> attributes = new HashMap<>(MemberAttributes.of(member(1), secret));
        assertThat(MemberAttributes.read(attributes, secret)).isEqualTo(member(1));
        assertThat(MemberAttributes.read(attributes, ClusterSecret.NONE)).isNull();
        attributes.put("link", "elsewhere:1");
        assertThat(MemberAttributes.read(attributes, secret)).isNull();
    }

    private static HazelcastOptions options(int port, ClusterSecret secret, String... join) {
        return new HazelcastOptions(
                LOOPBACK, port, null, List.of(join), secret, EVICTION_MILLIS, new LinkedHashSet<>());
    }

    /** Waits until each has taken a heartbeat from the other. */
    private static void awaitHeartbeats(Broker a, Broker b) {
        long heardByA = a.lastHeartbeatOf(b);
        long heardByB = b.lastHeartbeatOf(a);
        await(() -> a.lastHeartbeatOf(b) != heardByA && b.lastHeartbeatOf(a) != heardByB);
    }

    private static Member member(long id) {
        return new Member(id, "b" + id, 3, "link:1", "mqtt:2", "", "east");
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    private final class Broker {
        final HazelcastCluster cluster;

        volatile List<Member> members = List.of();

        Broker(long id, String... join) throws IOException {
            this(id, options(0, secret, join), InetAddress::getAllByName);
        }

        Broker(long id, HazelcastOptions options, JoinList.Resolver dns) throws IOException {
            cluster = JoiningMember.start(options, member(id), nodeLoop::run, fatal, dns)
                    .awaitJoin(PATIENCE);
            assertThat(cluster).as("the member has joined").isNotNull();
            started.add(this);
            cluster.listen((list, obstacle) -> members = list);
        }

        ClusterServiceImpl service() {
            return (ClusterServiceImpl) cluster.instance().getCluster();
        }

        long lastHeartbeatOf(Broker other) {
            return service()
                    .getClusterHeartbeatManager()
                    .getLastHeartbeatTime(other.service().getLocalMember());
        }

        String address() {
            return cluster.host() + ":" + cluster.port();
        }
    }
}
