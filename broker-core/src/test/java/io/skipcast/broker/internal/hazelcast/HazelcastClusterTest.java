package io.skipcast.broker.internal.hazelcast;

import static io.skipcast.broker.testing.TestCluster.freePort;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.skipcast.broker.internal.link.ClusterSecret;
import io.skipcast.broker.internal.thread.ChildJvm;
import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.membership.Member;
import io.skipcast.node.storage.JournalDriver;
import io.skipcast.node.storage.Recovered;
import io.skipcast.node.storage.Replicas;
import io.skipcast.node.storage.Volume;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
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
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HazelcastClusterTest {
    private static final String LOOPBACK = "127.0.0.1";
    private static final long EVICTION_MILLIS = 5_000;

    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();
    private final Worker core = new Worker("core");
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
        core.finish();
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !earlierThreads.contains(thread))
                .extracting(Thread::getName)
                .noneMatch(name -> name.startsWith("hz.") || name.startsWith("skipcast"));
    }

    /** A member that lasts until its parent ends. */
    static final class Bystander {
        public static void main(String[] arguments) throws IOException {
            ClusterSecret secret = ClusterSecret.read(Path.of(arguments[0]));
            HazelcastCluster cluster = HazelcastCluster.start(options(0, secret, arguments[1]), member(9), task -> {});
            System.out.println("joined " + cluster.port());
            System.in.readAllBytes();
            cluster.close(Duration.ZERO);
        }
    }

    @Test
    void survivorsReadWhatACrashedBrokerStored() throws IOException {
        Broker a = new Broker(1);
        Broker b = new Broker(2, a.address());
        Broker c = new Broker(-3, a.address());
        await(() -> b.members.equals(List.of(member(1), member(2), member(-3))));
        Map<Long, String> state = new TreeMap<>();
        for (long i = 0; i < 200; i++) {
            state.put(i % 20, i + " plain words ".repeat(100));
            assertThat(a.journal.put(i % 20, state.get(i % 20))).isTrue();
        }
        state.remove(7L);
        assertThat(a.journal.delete(7)).isTrue();
        assertThat(b.journal.put(1, "b's own")).isTrue();
        await(() -> b.map().size() < 150);
        assertThat(b.map().values())
                .noneMatch(value -> new String(value, StandardCharsets.ISO_8859_1).contains("plain"));

        a.cluster.close(Duration.ZERO);
        await(() -> c.members.equals(List.of(member(2), member(-3))));
        assertThat(c.readWhole(1)).isEqualTo(state);
        assertThat(c.read(404).whole()).isFalse();
        c.cluster.replicas().discard(1);
        await(() -> c.map().size() == 1);

        // An acknowledged write has its second copy again, so the next crash loses nothing either.
        assertThat(b.journal.put(2, "after")).isTrue();
        b.cluster.close(Duration.ZERO);
        assertThat(c.readWhole(2)).isEqualTo(Map.of(1L, "b's own", 2L, "after"));
    }

    @Test
    void aJournalCanBeReadWhileItIsTrimmedAndIsRewrittenWhenLost() throws IOException {
        Broker a = new Broker(1);
        assertThat(a.journal.put(0, "kept")).isTrue();
        Broker b = new Broker(2, a.address());
        AtomicBoolean writing = new AtomicBoolean(true);
        Thread writer = new Thread(() -> {
            while (writing.get()) {
                a.journal.put(1, "x".repeat(20_000));
            }
        });
        writer.start();
        try {
            Awaitility.await()
                    .pollInterval(Duration.ofMillis(1))
                    .during(Duration.ofSeconds(1))
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> b.readWhole(1).get(0L).equals("kept"));
        } finally {
            writing.set(false);
            Worker.join(writer, Duration.ofSeconds(30));
        }

        a.map().clear();
        b.cluster.close(Duration.ofSeconds(30));
        assertThat(a.journal.put(1, "later")).isTrue();
        assertThat(a.readWhole(1)).isEqualTo(Map.of(0L, "kept", 1L, "later"));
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
        assertThat(a.journal.put(1, "a")).isTrue();
        assertThat(b.journal.put(1, "b")).isTrue();
        assertThat(b.members).containsExactly(member(2));

        known.set(true);
        await(() -> a.members.size() == 2 && a.members.equals(b.members));
        await(() -> a.read(2).whole() && b.read(1).whole());
        assertThat(a.readWhole(2)).isEqualTo(Map.of(1L, "b"));
        assertThat(b.readWhole(1)).isEqualTo(Map.of(1L, "a"));
    }

    @Test
    void aWriteWithoutItsBackupEndsOnlyAfterTheFrozenMemberIsGone() throws Exception {
        Broker a = new Broker(1);
        try (ChildJvm child = new ChildJvm(Bystander.class, secretFile.toString(), a.address())) {
            assertThat(child.next("joined ")).isNotNull();
            await(() -> a.members.size() == 2);
            assertThat(a.journal.put(1, "before")).isTrue();
            child.freeze();
            await(() -> a.journal.put(2, "during"));
            assertThat(a.membersAtLastWrite).containsExactly(member(1));
            assertThat(a.readWhole(1)).isEqualTo(Map.of(1L, "before", 2L, "during"));
        }
    }

    @Test
    void aHandoverThatCannotEndIsCutShort() throws Exception {
        HazelcastOptions patient =
                new HazelcastOptions(LOOPBACK, 0, null, List.of(), secret, 600_000, new LinkedHashSet<>());
        Broker a = new Broker(1, patient, InetAddress::getAllByName);
        try (ChildJvm child = new ChildJvm(Bystander.class, secretFile.toString(), a.address())) {
            assertThat(child.next("joined ")).isNotNull();
            assertThat(a.journal.put(1, "to hand over")).isTrue();
            child.freeze();
            a.cluster.close(Duration.ofMillis(200));
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().endsWith("cluster-leave"));
            new ServerSocket(a.cluster.port(), 1, InetAddress.getByName(LOOPBACK)).close();
        }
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
        assertThat(stranger.journal.put(1, "apart")).isTrue();
        assertThat(stranger.members).containsExactly(member(3));
        assertThat(stranger.readWhole(3)).isEqualTo(Map.of(1L, "apart"));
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
    void attributesAndChunksAreBoundToTheSecret() {
        Map<String, String> attributes = new HashMap<>(MemberAttributes.of(member(1), secret));
        assertThat(MemberAttributes.read(attributes, secret)).isEqualTo(member(1));
        assertThat(MemberAttributes.read(attributes, ClusterSecret.NONE)).isNull();
        attributes.put("link", "elsewhere:1");
        assertThat(MemberAttributes.read(attributes, secret)).isNull();

        byte[] sealed = new ChunkCipher(secret, 1).seal(5, new byte[] {42});
        assertThat(new ChunkCipher(secret, 1).open(5, sealed)).containsExactly(42);
        assertThat(new ChunkCipher(secret, 1).open(6, sealed)).isNull();
        assertThat(new ChunkCipher(secret, 2).open(5, sealed)).isNull();
    }

    private static HazelcastOptions options(int port, ClusterSecret secret, String... join) {
        return new HazelcastOptions(
                LOOPBACK, port, null, List.of(join), secret, EVICTION_MILLIS, new LinkedHashSet<>());
    }

    private static Member member(long id) {
        return new Member(id, "b" + id, 3, "link:1", "mqtt:2", "");
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    private final class Broker implements Volume {
        final HazelcastCluster cluster;
        final JournalDriver journal = new JournalDriver(core::run, Recovered.nothing(), this);
        volatile List<Member> members = List.of();
        volatile List<Member> membersAtLastWrite = List.of();

        Broker(long id, String... join) throws IOException {
            this(id, options(0, secret, join), InetAddress::getAllByName);
        }

        Broker(long id, HazelcastOptions options, JoinList.Resolver dns) throws IOException {
            cluster = HazelcastCluster.start(options, member(id), core::run, dns);
            started.add(this);
            cluster.listen((list, obstacle) -> members = list, journal.journal()::rewriteAll);
        }

        @Override
        public void write(long number, byte[] chunk, Consumer<Boolean> done) {
            cluster.replica().write(number, chunk, stored -> {
                membersAtLastWrite = members;
                done.accept(stored);
            });
        }

        @Override
        public void trim(long firstNeeded) {
            cluster.replica().trim(firstNeeded);
        }

        String address() {
            return cluster.host() + ":" + cluster.port();
        }

        IMap<String, byte[]> map() {
            return cluster.instance().getMap(MemberConfig.JOURNALS);
        }

        Replicas.Contents read(long id) {
            CompletableFuture<Replicas.Contents> contents = new CompletableFuture<>();
            cluster.replicas().read(id, found -> found, contents::complete);
            return contents.orTimeout(30, TimeUnit.SECONDS).join();
        }

        Map<Long, String> readWhole(long id) {
            Replicas.Contents contents = read(id);
            assertThat(contents.whole()).isTrue();
            return JournalDriver.texts(contents.entries());
        }
    }
}
