package io.skipcast.broker.conformance;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.testing.TestCluster;

/** Where a test's publishers connect, and where its subscribers do: one lone broker, or two of a cluster. */
record Brokers(Broker near, Broker far, MeterRegistry farMeters, Runnable stop) {
    static Brokers start(int count) {
        MeterRegistry meters = new SimpleMeterRegistry();
        if (count == 1) {
            Broker lone = configure(
                            Broker.builder().mqttPort(0).websocketPort(0).meterRegistry(meters))
                    .start();
            return new Brokers(lone, lone, meters, lone::close);
        }
        TestCluster cluster = TestCluster.start(
                2, (index, builder) -> configure(index == 1 ? builder.meterRegistry(meters) : builder));
        return new Brokers(cluster.get(0), cluster.get(1), meters, cluster::close);
    }

    int nearPort() {
        return near.port(Port.MQTT).orElseThrow();
    }

    int farPort() {
        return far.port(Port.MQTT).orElseThrow();
    }

    long droppedFar(String reason) {
        return (long) farMeters
                .get("skipcast.messages.dropped")
                .tag("reason", reason)
                .functionCounter()
                .count();
    }

    private static Broker.Builder configure(Broker.Builder builder) {
        return builder.set("event-loops", "2")
                .set("mqtt.max-keep-alive", "600s")
                .set("mqtt.refused-filters", "wide/#")
                .set("limits.subscriptions", "8")
                .set("limits.client-queue", "1MiB")
                .set("queues.overflow[0].filter", "+/latest/#")
                .set("queues.overflow[0].policy", "keep-latest")
                .set("queues.overflow[1].filter", "+/strict")
                .set("queues.overflow[1].policy", "disconnect")
                .set("queues.overflow[2].filter", "+/lossy")
                .set("queues.overflow[2].policy", "drop-oldest");
    }
}
