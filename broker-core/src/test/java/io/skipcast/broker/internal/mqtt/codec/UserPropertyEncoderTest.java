package io.skipcast.broker.internal.mqtt.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class UserPropertyEncoderTest {
    private static final List<String> TEXTS = List.of("", "a", "kafka.offset", "é😀", "x".repeat(1_500));

    @Test
    void whatCameBeforeNeverShowsInAMessage() {
        Random random = new Random(1);
        UserPropertyEncoder encoder = new UserPropertyEncoder();
        List<Message.UserProperty> pairs = new ArrayList<>();
        for (int message = 0; message < 2_000; message++) {
            pairs.subList(random.nextInt(pairs.size() + 1), pairs.size()).clear();
            for (int added = random.nextInt(3); added > 0; added--) {
                pairs.add(new Message.UserProperty(anyText(random), anyText(random)));
            }

            assertThat(MessageProperties.decode(encoder.encode(pairs)).userProperties())
                    .as("message %d", message)
                    .isEqualTo(pairs.stream()
                            .map(pair -> new UserProperty(pair.name(), pair.value()))
                            .toList());
        }
    }

    private static String anyText(Random random) {
        return TEXTS.get(random.nextInt(TEXTS.size()));
    }
}
