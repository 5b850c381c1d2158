package io.skipcast.broker.internal.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;

import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Serial;
import io.skipcast.broker.internal.io.disk.ThreadedDisk;
import io.skipcast.broker.internal.io.eventloop.Handoff;
import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.node.storage.log.Disk;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An Error, on each kind of thread that a broker has. */
class FatalErrorsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Runnable FAIL = () -> {
        throw new InternalError("on purpose");
    };

    static Stream<Named<Consumer<RunningBroker>>> places() {
        return Stream.of(
                named(
                        "a task of the node's loop",
                        broker -> context(broker).nodeLoop().execute(FAIL)),
                named(
                        "the node",
                        broker -> context(broker).nodeLoop().execute(() -> broker.parts.gateway.node.run(FAIL))),
                named(
                        "another loop",
                        broker -> context(broker).nodeLoop().siblings(1).get(0).execute(FAIL)),
                named(
                        "a handler of Vert.x",
                        broker -> context(broker).nodeLoop().context().runOnContext(ignored -> FAIL.run())),
                named("a hand-off", broker -> {
                    Loop loop = context(broker).nodeLoop();
                    Handoff handoff = new Handoff(loop, loop, () -> {}, () -> {});
                    handoff.add(FAIL);
                    loop.execute(handoff::send);
                }),
                named("a worker", broker -> context(broker).workers().execute(FAIL)),
                named("the timer", broker -> context(broker).workers().after(Duration.ZERO, FAIL)),
                named("a serial task", broker -> new Serial(context(broker).workers()).execute(FAIL)),
                named("the disk", broker -> {
                    try (ThreadedDisk disk = new ThreadedDisk(
                            context(broker).files(),
                            Runnable::run,
                            context(broker).fatal())) {
                        disk.submit(
                                Disk.Queue.values()[0],
                                files -> {
                                    FAIL.run();
                                    return true;
                                },
                                done -> {},
                                failed -> {});
                    }
                }),
                named("a subscriber", broker -> {
                    broker.subscribe("t", message -> FAIL.run());
                    broker.publish("t", new byte[0], Qos.AT_MOST_ONCE);
                }),
                named("a cluster listener", broker -> broker.onClusterChange(status -> FAIL.run())),
                named("a call into a plugin", Broker::plugins));
    }

    @ParameterizedTest
    @MethodSource("places")
    void stopsTheBrokerAndSaysWhy(Consumer<RunningBroker> place) {
        Plugin plugin = new Plugin() {
            @Override
            public String name() {
                return "failing";
            }

            @Override
            public Map<String, Object> status() {
                FAIL.run();
                return Map.of();
            }
        };
        try (Broker broker = Broker.builder()
                .mqttPort(0)
                .set("event-loops", "2")
                .plugin(plugin)
                .start()) {
            int port = broker.port(Port.MQTT).orElseThrow();

            place.accept((RunningBroker) broker);

            assertThat(broker.whenClosed())
                    .failsWithin(PATIENCE)
                    .withThrowableOfType(ExecutionException.class)
                    .havingCause()
                    .isInstanceOf(BrokerException.class)
                    .withCauseInstanceOf(InternalError.class);
            assertThat(broker.cluster().state()).isEqualTo(ClusterStatus.State.STOPPED);
            assertThat(broker.cluster().waitingFor()).contains("on purpose");
            assertThat(TestCluster.isFree(port)).isTrue();
        }
    }

    @Test
    void aStopThatFindsNoMemoryIsTriedAgain() {
        AtomicInteger tries = new AtomicInteger();
        try (FatalErrors fatal = new FatalErrors()) {
            fatal.start(why -> {
                if (tries.incrementAndGet() == 1) {
                    throw new OutOfMemoryError("still none");
                }
            });
            fatal.report(new OutOfMemoryError());
            await().atMost(PATIENCE).until(() -> tries.get() == 2);
        }
    }

    @Test
    void theOthersGoOnWithWhatItHadAcknowledged() {
        try (TestCluster cluster = TestCluster.start(3, (index, builder) -> builder.set("cluster.lease", "3s"))) {
            RunningBroker failing = (RunningBroker) cluster.get(0);
            assertThat(failing.publish(Message.builder("kept")
                            .payload(new byte[1])
                            .qos(Qos.AT_LEAST_ONCE)
                            .retain(true)
                            .build()))
                    .succeedsWithin(PATIENCE);

            context(failing).workers().execute(FAIL);

            assertThat(failing.whenClosed()).failsWithin(PATIENCE);
            assertThat(failing.cluster().state()).isEqualTo(ClusterStatus.State.STOPPED);
            cluster.stop(0);
            cluster.awaitReady();
            CompletableFuture<Message> kept = new CompletableFuture<>();
            cluster.get(1).subscribe("kept", kept::complete);
            assertThat(kept).succeedsWithin(PATIENCE);
        }
    }

    private static BrokerContext context(RunningBroker broker) {
        return broker.parts.context;
    }
}
