package io.skipcast.broker.internal.io.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.testing.TestCluster;
import io.skipcast.node.membership.Member;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PfxOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinksTest {
    private static final String LOOPBACK = "127.0.0.1";
    private static final byte[] PROBE = {0};
    private static final LinkOptions PLAIN = options(ClusterSecret.NONE, null, 30_000);

    private final Vertx vertx = Vertx.vertx();
    private final Context nodeLoop = vertx.getOrCreateContext();
    private final PrintStream realErr = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @TempDir
    Path folder;

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true));
    }

    @AfterEach
    void stop() {
        vertx.close().await();
        System.setErr(realErr);
        realErr.print(log);
    }

    @Test
    void carriesFramesInOrderOnBothLanesOverTlsWithAServersCertificate() throws Exception {
        LinkOptions options = options(secret("a"), tls("cluster"), 30_000);
        Peer a = new Peer(1, options);
        Peer b = new Peer(-2, options);
        link(a, b);
        List<Integer> sizes = List.of(2, 1 << 20, 3, 70_000, 4);
        run(() -> sizes.forEach(size -> a.links.send(b.id, Lane.PAYLOAD, new byte[size])));
        run(() -> b.links.send(a.id, Lane.CONTROL, new byte[9]));
        await(() -> b.sizes.size() == sizes.size() && a.sizes.size() == 1);
        assertThat(b.sizes).isEqualTo(sizes);
        assertThat(a.sizes).containsExactly(9);

        run(() -> a.links.send(b.id, Lane.PAYLOAD, new byte[(1 << 20) + 1]));
        assertThat(a.stats.get(Count.LINK_FRAMES_DROPPED_TOO_LARGE)).isEqualTo(1);

        Peer stranger = new Peer(3, options(secret("a"), tls("other"), 30_000));
        introduce(b, stranger);
        await(() -> !lines("Cannot link to broker b3").isEmpty()
                && !lines("Refused a link").isEmpty());
        assertThat(reaches(stranger, b, Lane.CONTROL)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSecretAloneHidesTheFrames(boolean withSecret) throws IOException {
        LinkOptions options = withSecret ? options(secret("a"), null, 30_000) : PLAIN;
        Peer a = new Peer(1, options);
        Peer b = new Peer(2, options);
        Relay relay = new Relay(b);
        run(() -> b.links.membersChanged(List.of(a.member())));
        run(() -> a.links.membersChanged(List.of(member(b.id, relay.port))));
        await(() -> reaches(a, b, Lane.PAYLOAD));

        run(() -> a.links.send(b.id, Lane.PAYLOAD, "private".getBytes(UTF_8)));
        await(() -> b.sizes.contains(7));
        assertThat(relay.passed.toString().contains("private")).isNotEqualTo(withSecret);
    }

    @Test
    void aPausedLaneDropsWholeFramesAndLetsControlThrough() {
        Peer a = new Peer(1, PLAIN);
        Peer b = new Peer(2, PLAIN);
        link(a, b);
        run(() -> b.links.pausePayloads(true));
        int sent = 0;
        for (; a.stats.get(Count.LINK_FRAMES_DROPPED_FULL) < 10 && sent < 2_000; sent++) {
            run(() -> a.links.send(b.id, Lane.PAYLOAD, new byte[100_000]));
        }
        run(() -> a.links.send(b.id, Lane.CONTROL, new byte[7]));
        await(() -> !b.sizes.isEmpty());
        assertThat(b.sizes).containsExactly(7);
        assertThat(a.stats.get(Count.LINK_FRAMES_DROPPED_FULL)).isEqualTo(10);

        run(() -> b.links.pausePayloads(false));
        int expected = 1 + sent - 10;
        await(() -> b.sizes.size() == expected);
        assertThat(b.sizes).containsOnly(7, 100_000);
    }

    @Test
    void aWrongSecretIsLoggedOnceOnEachSide() throws IOException {
        assertRefused(new Peer(1, options(secret("a"), null, 30_000)), "not have the same cluster.secret-file");
    }

    @Test
    void aVersionThatIsTooDifferentIsLoggedOnceOnEachSide() {
        assertRefused(new Peer(1, PLAIN, new Handshake.Versions(1, 1)), "speaks link versions");
    }

    @Test
    void overlappingVersionsLink() {
        link(new Peer(1, PLAIN, new Handshake.Versions(2, 3)), new Peer(2, PLAIN));
    }

    @Test
    void staleIdsAreRefused() {
        Peer a = new Peer(1, PLAIN);
        Peer b = new Peer(2, PLAIN);
        link(a, b);
        run(() -> a.links.membersChanged(List.of(b.member(), member(7, b.links.port()))));
        run(() -> b.links.membersChanged(List.of()));
        await(() -> !lines("b7 at " + b.member().link() + ": another broker").isEmpty());
        await(() -> !lines("b2 at " + b.member().link() + ": it does not count").isEmpty());
        assertThat(reaches(a, b, Lane.CONTROL)).isFalse();
        link(a, b);
    }

    @Test
    void garbageClosesOnlyItsOwnConnection() throws IOException {
        Peer a = new Peer(1, PLAIN);
        Peer b = new Peer(2, PLAIN);
        link(a, b);
        long dropped = a.stats.get(Count.LINK_FRAMES_DROPPED_DOWN);
        for (String garbage : List.of("GET / HTTP/1.1\r\n\r\n", "\0\0\0\3abc", "\0\0\0\0")) {
            assertClosedAfter(b, garbage);
        }
        run(() -> a.links.send(b.id, Lane.PAYLOAD, new byte[5]));
        await(() -> b.sizes.contains(5));
        assertThat(a.stats.get(Count.LINK_FRAMES_DROPPED_DOWN)).isEqualTo(dropped);
        assertClosedAfter(new Peer(3, options(ClusterSecret.NONE, null, 200)), "\0");
    }

    @Test
    void anIdleLinkStaysAndASilentOneIsReplaced() {
        LinkOptions impatient = options(ClusterSecret.NONE, null, 1_000);
        Peer a = new Peer(1, impatient);
        Peer b = new Peer(2, impatient);
        Relay relay = new Relay(b);
        run(() -> b.links.membersChanged(List.of(a.member())));
        run(() -> a.links.membersChanged(List.of(member(b.id, relay.port))));
        await(() -> reaches(a, b, Lane.PAYLOAD) && reaches(a, b, Lane.CONTROL));
        run(() -> b.links.pausePayloads(true));
        Awaitility.await()
                .during(Duration.ofMillis(2_200))
                .atMost(Duration.ofSeconds(30))
                .until(relay::isSteady);
        run(() -> b.links.pausePayloads(false));

        run(() -> relay.sockets.forEach(socket -> socket.handler(swallowed -> {})));
        run(b.probes::clear);
        await(() -> reaches(a, b, Lane.PAYLOAD) && reaches(a, b, Lane.CONTROL));
    }

    @Test
    void closingFreesThePortAndAPortInUseIsNamed() throws IOException {
        Peer a = new Peer(1, PLAIN);
        Peer b = new Peer(2, PLAIN);
        link(a, b);
        int port = b.links.port();
        run(() -> a.links.pausePayloads(true));
        await(() -> {
            run(() -> b.links.send(a.id, Lane.PAYLOAD, new byte[1 << 20]));
            return b.stats.get(Count.LINK_FRAMES_DROPPED_FULL) > 0;
        });
        on(b.links::close);
        try (ServerSocket taken = new ServerSocket(port, 50, InetAddress.getByName(LOOPBACK))) {
            LinkOptions same = new LinkOptions(LOOPBACK, taken.getLocalPort(), ClusterSecret.NONE, null);
            assertThatThrownBy(() -> new Peer(3, same))
                    .hasMessageContaining(LOOPBACK + ":" + port + " (cluster.link-port)");
        }
        await(() ->
                !lines("Cannot link to broker b2 at " + LOOPBACK + ":" + port).isEmpty());
    }

    @Test
    void thePortIsFreeAtTheMomentThatClosingCompletes() {
        for (int round = 0; round < 200; round++) {
            Links links = new Peer(1, PLAIN).links;
            int port = links.port();
            boolean free = on(() -> links.close().map(closed -> TestCluster.isFree(port)));
            assertThat(free).as("round %d", round).isTrue();
        }
    }

    private void assertRefused(Peer a, String cause) {
        Peer b = new Peer(2, PLAIN);
        Relay relay = new Relay(b);
        run(() -> a.links.membersChanged(List.of(member(b.id, relay.port))));
        await(() -> relay.sockets.size() >= 12);
        assertThat(lines("Cannot link to broker b2 at " + LOOPBACK + ":" + relay.port))
                .filteredOn(line -> line.contains(cause))
                .hasSize(1);
        assertThat(lines("Refused a link from " + LOOPBACK))
                .singleElement()
                .asString()
                .contains(cause);
        assertThat(reaches(a, b, Lane.CONTROL)).isFalse();
    }

    private static void assertClosedAfter(Peer peer, String sent) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, peer.links.port())) {
            socket.setSoTimeout(20_000);
            socket.getOutputStream().write(sent.getBytes(StandardCharsets.US_ASCII));
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    private void introduce(Peer a, Peer b) {
        run(() -> List.of(a, b).forEach(peer -> {
            peer.probes.clear();
            peer.links.membersChanged(List.of(a.member(), b.member()));
        }));
    }

    private void link(Peer a, Peer b) {
        introduce(a, b);
        for (Lane lane : Lane.values()) {
            await(() -> reaches(a, b, lane) && reaches(b, a, lane));
        }
    }

    /** Sends a probe, and says whether one has arrived. */
    private boolean reaches(Peer from, Peer to, Lane lane) {
        long dropped = from.stats.get(Count.LINK_FRAMES_DROPPED_DOWN);
        run(() -> from.links.send(to.id, lane, PROBE));
        return from.stats.get(Count.LINK_FRAMES_DROPPED_DOWN) == dropped && to.probes.contains(from.id + " " + lane);
    }

    private List<String> lines(String text) {
        return log.toString().lines().filter(line -> line.contains(text)).toList();
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    private void run(Runnable task) {
        on(() -> {
            task.run();
            return Future.succeededFuture();
        });
    }

    private <T> T on(Supplier<Future<T>> task) {
        Promise<T> result = Promise.promise();
        nodeLoop.runOnContext(nothing -> task.get().onComplete(result));
        return result.future().toCompletionStage().toCompletableFuture().join();
    }

    private ClusterSecret secret(String letter) throws IOException {
        return ClusterSecret.read(Files.writeString(folder.resolve("secret"), letter.repeat(16)));
    }

    private LinkOptions.Tls tls(String name) throws IOException, InterruptedException {
        String file = folder.resolve(name + ".p12").toString();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process process = new ProcessBuilder(
                        keytool,
                        "-J-XX:TieredStopAtLevel=1",
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-ext",
                        "eku=serverAuth",
                        "-dname",
                        "CN=" + name,
                        "-keystore",
                        file,
                        "-storepass",
                        "changeit")
                .start();
        assertThat(process.waitFor()).isZero();
        PfxOptions store = new PfxOptions().setPath(file).setPassword("changeit");
        return new LinkOptions.Tls(store, store);
    }

    private static LinkOptions options(ClusterSecret secret, LinkOptions.Tls tls, int silenceMillis) {
        return new LinkOptions(LOOPBACK, 0, secret, tls, 1 << 20, 2 << 20, silenceMillis);
    }

    private static Member member(long id, int port) {
        return new Member(id, "b" + id, 0, LOOPBACK + ":" + port, "", "", "");
    }

    private final class Peer {
        final long id;
        final Stats stats = new Stats();
        final Links links;
        final Set<String> probes = ConcurrentHashMap.newKeySet();
        final List<Integer> sizes = new CopyOnWriteArrayList<>();

        Peer(long id, LinkOptions options) {
            this(id, options, Handshake.Versions.CURRENT);
        }

        Peer(long id, LinkOptions options, Handshake.Versions versions) {
            this.id = id;
            links = on(() -> Links.listen(vertx, options, id, stats, versions));
            Thread coreThread = on(() -> Future.succeededFuture(Thread.currentThread()));
            run(() -> links.deliverTo((from, lane, frame) -> {
                assertThat(Thread.currentThread()).isSameAs(coreThread);
                if (frame.length == PROBE.length) {
                    probes.add(from + " " + lane);
                } else {
                    sizes.add(frame.length);
                }
            }));
        }

        Member member() {
            return LinksTest.member(id, links.port());
        }
    }

    /** Passes bytes to and from a peer, but not the end of a connection, as a firewall that forgets one does. */
    private final class Relay {
        final List<NetSocket> sockets = new CopyOnWriteArrayList<>();
        final StringBuffer passed = new StringBuffer();
        final NetClient client = vertx.createNetClient();
        final int port;
        private int seen;

        Relay(Peer target) {
            port = on(() -> vertx.createNetServer()
                            .connectHandler(near -> pass(near, target))
                            .listen(0, LOOPBACK))
                    .actualPort();
        }

        /** Whether nobody has dialled since the last call. */
        boolean isSteady() {
            int before = seen;
            seen = sockets.size();
            return before == seen;
        }

        private void pass(NetSocket near, Peer target) {
            near.pause();
            client.connect(target.links.port(), LOOPBACK).onSuccess(far -> {
                sockets.addAll(List.of(near, far));
                far.handler(near::write);
                near.handler(bytes -> {
                            passed.append(bytes.toString(StandardCharsets.ISO_8859_1));
                            far.write(bytes);
                        })
                        .resume();
            });
        }
    }
}
