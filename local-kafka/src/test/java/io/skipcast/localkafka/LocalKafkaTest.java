package io.skipcast.localkafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalKafkaTest {
    @Test
    void keepsItsAddressAndTopicsThroughARestart(@TempDir Path directory) throws Exception {
        try (LocalKafka kafka = new LocalKafka(directory)) {
            String address = kafka.bootstrapServers();
            kafka.start().createTopic("scores", 3);
            kafka.stop();
            try (Admin admin = kafka.start().admin()) {
                var scores = admin.describeTopics(List.of("scores"))
                        .allTopicNames()
                        .get()
                        .get("scores");
                assertThat(scores.partitions()).hasSize(3);
                assertThat(admin.describeCluster().nodes().get())
                        .extracting(node -> node.host() + ":" + node.port())
                        .containsExactly(address);
            }
        }
    }
}
