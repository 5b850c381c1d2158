package io.skipcast.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.testing.Chromium;
import io.skipcast.localkafka.LocalKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo's page, feed and route, on one broker. */
class ScoreboardTest {
    private final List<Match> matches = Match.programme();

    @Test
    void itHasMissedNothingAfterBeingOfflineAndWouldSaySoIfItHad(@TempDir Path directory) throws Exception {
        try (Chromium page = Chromium.start(Files.createDirectory(directory.resolve("profile")));
                LocalKafka kafka = new LocalKafka(directory.resolve("kafka")).start()) {
            kafka.createTopic(Stage.KAFKA_TOPIC, 6);
            try (Broker broker = Stage.withScores(Broker.builder().websocketPort(0), kafka.bootstrapServers())
                            .start();
                    Scoreboard scoreboard =
                            new Scoreboard(broker.port(Port.WEBSOCKET).orElseThrow())) {
                page.open(scoreboard.url());
                int sentWhileOffline;
                try (ScoreFeed feed = new ScoreFeed(kafka.bootstrapServers(), matches)) {
                    page.awaitText("[data-key=final]", matches.get(0).home());
                    page.click("#toggle");
                    page.awaitText("#state", "Offline");
                    int sentBefore = sent();
                    await().atMost(Pace.PATIENCE).until(() -> sent() >= sentBefore + 30);
                    sentWhileOffline = sent() - sentBefore;
                    page.click("#toggle");
                    page.awaitText("#story", "Nothing was missed");
                }
                await().atMost(Pace.PATIENCE).until(() -> count(page, "#received") == sent());
                assertThat(count(page, "#recovered")).isGreaterThanOrEqualTo(sentWhileOffline - 1);
                assertThat(List.of(count(page, "#missed"), count(page, "#repeated")))
                        .containsOnly(0);

                matches.get(0).updates().addAndGet(3);
                try (ScoreFeed feed = new ScoreFeed(kafka.bootstrapServers(), matches)) {
                    page.awaitText("#missed", "3");
                }
                assertThat(page.errors()).isEmpty();
            }
        }
    }

    private int sent() {
        return matches.stream().mapToInt(match -> match.updates().get()).sum();
    }

    private static int count(Chromium page, String selector) {
        return Integer.parseInt(page.text(selector).replace(",", ""));
    }
}
