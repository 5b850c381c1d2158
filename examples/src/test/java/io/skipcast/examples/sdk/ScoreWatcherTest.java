package io.skipcast.examples.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.client.SkipcastClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ScoreWatcherTest {
    @Test
    void announcesItselfAndPrintsTheScore() {
        List<String> lines = new CopyOnWriteArrayList<>();
        try (Broker broker = Broker.builder().mqttPort(0).start()) {
            broker.subscribe(
                    "viewers/final",
                    viewer -> broker.publish(Message.builder("scores/final")
                            .text("2-1 for " + viewer.text())
                            .build()));
            try (SkipcastClient client =
                    ScoreWatcher.watch("127.0.0.1:" + broker.port(Port.MQTT).orElseThrow(), lines::add)) {
                await().atMost(Duration.ofSeconds(30)).until(() -> !lines.isEmpty());
                assertThat(lines).containsExactly("Score: 2-1 for " + client.clientId());
            }
        }
    }
}
