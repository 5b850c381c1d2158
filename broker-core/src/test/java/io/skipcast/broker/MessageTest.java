package io.skipcast.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "a/+", "a/#", "a\0b", "half \ud83d"})
    void refusesATopicThatMqttCannotCarry(String topic) {
        assertThatThrownBy(() -> Message.builder(topic)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Message.builder("a").responseTopic(topic))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void measuresTextInBytes() {
        Message.Builder message = Message.builder("a").userProperty("fits", "€".repeat(21_845));
        assertThatThrownBy(() -> message.userProperty("over", "€".repeat(21_846)))
                .hasMessageContaining("65,535 bytes");
    }

    @Test
    void aChangedCopyKeepsTheRestAndLeavesTheOriginalAlone() {
        Message original = Message.builder("a")
                .text("x")
                .qos(Qos.EXACTLY_ONCE)
                .retain(true)
                .utf8(true)
                .expiry(Duration.ofSeconds(5))
                .contentType("text/plain")
                .responseTopic("r")
                .correlationData(new byte[] {1})
                .userProperty("k", "v")
                .build();
        Message copy = original.toBuilder().topic("b").userProperty("k", "w").build();

        assertThat(copy)
                .usingRecursiveComparison()
                .ignoringFields("topic", "userProperties")
                .isEqualTo(original);
        assertThat(copy.userProperties())
                .extracting(Message.UserProperty::value)
                .containsExactly("v", "w");
        assertThat(original.userProperties()).hasSize(1);
    }
}
