package io.skipcast.broker.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.testing.RawHttp;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A broker with a WebSocket port on loopback. */
final class Site implements AutoCloseable {
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    final Broker broker;
    final int port;

    Site(UnaryOperator<Broker.Builder> settings) {
        broker = settings.apply(Broker.builder().websocketPort(0).meterRegistry(meters))
                .start();
        port = broker.port(Port.WEBSOCKET).orElseThrow();
    }

    static ConditionFactory soon() {
        return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20));
    }

    RawHttp stream(String query, String... headers) {
        return RawHttp.stream(port, query, headers);
    }

    RawHttp post(String query, String body, String... headers) {
        return RawHttp.publish(port, query, body, headers);
    }

    void publish(String topic, String text) {
        publish(Message.builder(topic).payload(text.getBytes(UTF_8)));
    }

    void publish(Message.Builder message) {
        broker.publish(message.qos(Qos.AT_LEAST_ONCE).build())
                .toCompletableFuture()
                .join();
    }

    long count(String name) {
        return (long) meters.get("skipcast." + name).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    @Override
    public void close() {
        broker.close();
    }
}
