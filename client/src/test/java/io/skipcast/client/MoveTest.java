package io.skipcast.client;

import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.plugin.PlacementPolicy;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.client.Fixtures.Events;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real coordinator moves clients that all publish to each other as fast as they are heard. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MoveTest {
    private static final int PEERS = 6;
    /** How far a peer's publishes run ahead of the slowest handler. */
    private static final int LEAD = 10;

    private static volatile int width;
    private static TestCluster cluster;

    private final List<Peer> peers = new ArrayList<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private volatile boolean publishing;
    private Function<Broker, String> addressOf = Fixtures::address;

    private static final class Dial implements PlacementPolicy {
        @Override
        public String name() {
            return "dial";
        }

        @Override
        public int brokersFor(Demand demand) {
            return width;
        }
    }

    private final class Peer {
        final AtomicIntegerArray nextFrom = new AtomicIntegerArray(PEERS);
        final Events events = new Events();
        final SkipcastClient client;
        final int index;
        final String topic;
        final Qos qos;
        final boolean relays;
        int sent;

        Peer(int index, String topic, Qos qos, boolean relays) {
            this.index = index;
            this.topic = topic;
            this.qos = qos;
            this.relays = relays;
            client = Fixtures.client(cluster.brokers().stream().map(addressOf).toArray(String[]::new))
                    .maxRedirects(100)
                    .listener(events)
                    .will(message(topic, "-1 0", qos), Duration.ZERO)
                    .subscribe(topic, qos, this::hear)
                    .connect();
        }

        void hear(Message message) {
            String[] words = message.text().split(" ");
            int sender = Integer.parseInt(words[0]);
            int number = Integer.parseInt(words[1]);
            if (sender < 0) {
                faults.add("a will was published");
                return;
            }
            if (relays) {
                client.publish(message("relayed", number, qos));
            }
            int expected = nextFrom.getAndSet(sender, number + 1);
            if (number != expected) {
                faults.add(index + " got " + number + " from " + sender + " in place of " + expected);
            }
            peers.get(sender).publishMore();
        }

        synchronized int publishMore() {
            while (publishing && sent < heardByAll() + (relays ? 2 : LEAD)) {
                client.publishAsync(message(topic, index + " " + sent++, qos)).exceptionally(failure -> {
                    faults.add(failure.toString());
                    return null;
                });
            }
            return sent;
        }

        int heardByAll() {
            return peers.stream()
                    .mapToInt(peer -> peer.nextFrom.get(index))
                    .min()
                    .orElseThrow();
        }
    }

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(
                3, (index, builder) -> builder.plugin(new Dial()).set("placement.interval", "100ms"));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void closePeers() {
        publishing = false;
        peers.stream().map(peer -> peer.client.closeAsync()).toList().forEach(Fixtures::join);
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
    @Order(1)
    void aMoveLosesRepeatsAndReordersNothing(Qos qos) {
        startPeers("moves/" + qos, qos, false);
        for (int brokers : List.of(3, 1, 3, 1)) {
            spreadOver(brokers);
        }
        assertAllArrived();
        List<String> heard =
                peers.stream().flatMap(peer -> peer.events.heard.stream()).toList();
        assertThat(heard).containsOnly("connected", "moved").hasSizeGreaterThanOrEqualTo(PEERS + 8);
    }

    @Test
    @Order(2)
    void aHandlerMayWaitForAPublishDuringAMove() {
        startPeers("relay", Qos.AT_LEAST_ONCE, true);
        spreadOver(3);
        assertAllArrived();
    }

    @Test
    @Order(2)
    void overWebSocketRequestsAreAnsweredThroughMoves() {
        addressOf = broker -> "ws://127.0.0.1:" + broker.port(Port.WEBSOCKET).orElseThrow();
        startPeers("web", Qos.AT_LEAST_ONCE, false);
        for (Peer peer : peers) {
            peer.client.respond("echo/" + peer.index, (request, reply) -> reply.text(request.text()));
        }
        List<CompletableFuture<Integer>> askers =
                peers.stream().map(peer -> keepAsking(peer, 0)).toList();
        spreadOver(3);
        spreadOver(1);
        assertAllArrived();
        assertThat(askers).allSatisfy(asker -> assertThat(Fixtures.join(asker)).isPositive());
        assertThat(peers).allMatch(peer -> peer.client.broker().orElse("ws://").startsWith("ws://"));
        assertThat(peers.stream().flatMap(peer -> peer.events.heard.stream())).containsOnly("connected", "moved");
    }

    @Test
    @Order(3)
    void aDrainLosesRepeatsAndReordersNothing() {
        startPeers("drain", Qos.EXACTLY_ONCE, false);
        spreadOver(3);
        cluster.stop(0);
        spreadOver(2);
        assertAllArrived();
        assertThat(peers).noneMatch(peer -> peer.events.heard.contains("session lost"));
    }

    /** Asks the next peer again after each reply, and gives the number of replies. */
    private CompletableFuture<Integer> keepAsking(Peer peer, int number) {
        if (!publishing) {
            return CompletableFuture.completedFuture(number);
        }
        return peer.client
                .requestAsync(
                        message("echo/" + (peer.index + 1) % PEERS, number, Qos.AT_MOST_ONCE), Duration.ofSeconds(50))
                .toCompletableFuture()
                .thenComposeAsync(
                        reply -> {
                            assertThat(reply.text()).isEqualTo(Integer.toString(number));
                            return keepAsking(peer, number + 1);
                        },
                        Threads.CALLBACKS);
    }

    private void startPeers(String topic, Qos qos, boolean relay) {
        width = 1;
        IntStream.range(0, PEERS).forEach(index -> peers.add(new Peer(index, topic, qos, relay)));
        publishing = true;
        peers.forEach(Peer::publishMore);
        spreadOver(1);
    }

    /** Returns once the peers sit on so many brokers, and have all been heard from there. */
    private void spreadOver(int brokers) {
        width = brokers;
        eventually()
                .failFast(() -> assertThat(faults).isEmpty())
                .untilAsserted(() -> assertThat(
                                peers.stream().map(peer -> peer.client.broker()).distinct())
                        .doesNotContain(Optional.empty())
                        .hasSize(brokers));
        int[] marks = peers.stream().mapToInt(Peer::publishMore).toArray();
        eventually()
                .failFast(() -> assertThat(faults).isEmpty())
                .until(() -> peers.stream().allMatch(peer -> peer.heardByAll() > marks[peer.index]));
    }

    private void assertAllArrived() {
        publishing = false;
        eventually()
                .failFast(() -> assertThat(faults).isEmpty())
                .until(() -> peers.stream().allMatch(peer -> peer.heardByAll() == peer.publishMore()));
        assertThat(faults).isEmpty();
    }
}
