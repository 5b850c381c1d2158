package io.skipcast.benchmarks.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.benchmarks.network.Relay;
import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.server.admin.Json;
import io.skipcast.server.bench.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Brokers in processes of their own, whose links pass through relays that can delay them. */
final class DelayedCluster implements AutoCloseable {
    private final List<ServeProcess> brokers;
    private final List<Relay> relays = new ArrayList<>();

    DelayedCluster(int size, Path folder, List<String> java, List<String> settings) {
        brokers = IntStream.rangeClosed(1, size)
                .mapToObj(i -> new ServeProcess("b" + i, folder, java))
                .toList();
        for (ServeProcess broker : brokers) {
            Relay relay = Relay.uncut(broker.linkPort());
            relays.add(relay);
            broker.set("cluster.link-advertise=" + Ports.HOST + ":" + relay.port());
            broker.join(brokers.stream().map(ServeProcess::clusterPort).toList());
            settings.forEach(broker::set);
        }
    }

    void start() {
        brokers.forEach(ServeProcess::start);
        Agreement.awaitReplicated(brokers);
    }

    /** Where clients connect. */
    List<String> addresses() {
        return brokers.stream()
                .map(broker -> Ports.HOST + ":" + broker.mqttPort())
                .toList();
    }

    /** Adds this to each direction of every link. */
    void delay(Duration oneWay) {
        relays.forEach(relay -> relay.delay(oneWay));
    }

    double cpuSeconds() {
        return Usage.cpuSeconds(
                brokers.stream().map(broker -> broker.child().pid()).toList());
    }

    long linkBytes() {
        return brokers.stream()
                .mapToLong(broker -> broker.metric("link_bytes_sent_total"))
                .sum();
    }

    JsonNode overview() throws IOException {
        ServeProcess asked = brokers.get(0);
        return Json.read(asked.get("/api/v1/overview").orElseThrow(() -> new RunFailure(asked + " gives no overview")));
    }

    @Override
    public void close() {
        brokers.forEach(ServeProcess::close);
        relays.forEach(Relay::close);
    }
}
