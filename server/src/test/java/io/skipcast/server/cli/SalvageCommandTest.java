package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.server.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalvageCommandTest {
    @Test
    void aLoneBrokerRefusesADamagedDirectoryAndSalvageSavesTheRest(@TempDir Path folder) throws IOException {
        Path damaged = folder.resolve("damaged");
        try (Broker broker = Broker.builder().dataDir(damaged).start()) {
            IntStream.range(0, 100)
                    .forEach(i -> broker.publish(Message.builder("r/" + i)
                                    .payload(new byte[1_000])
                                    .qos(Qos.AT_LEAST_ONCE)
                                    .retain(true)
                                    .build())
                            .toCompletableFuture()
                            .join());
        }
        try (Stream<Path> files = Files.walk(damaged)) {
            Path log = files.filter(file -> file.toString().endsWith(".log"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(log);
            bytes[100] ^= 1;
            Files.write(log, bytes);
        }
        assertThatThrownBy(() -> Broker.builder().dataDir(damaged).start()).hasMessageContaining("skipcast salvage");

        assertThat(Cli.run("salvage", damaged, folder.resolve("saved")).output())
                .contains("bytes of messages cannot be read", "The rest is saved");

        try (Broker broker = Broker.builder().dataDir(folder.resolve("saved")).start()) {
            Queue<Message> retained = new ConcurrentLinkedQueue<>();
            broker.subscribe("r/#", retained::add);
            await().untilAsserted(() -> assertThat(retained).hasSize(99));
        }
    }
}
