package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Broker;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TraceContextTest {
    private static final RecordSource SOURCE = new RecordSource(new TopicPartition("scores", 3));

    private static final String TRACE = "0123456789abcdef0123456789abcdef";
    private static final String SPAN = "fedcba9876543210";
    private static final String PARENT = "00-" + TRACE + "-" + SPAN + "-01";
    private static final String STATE = "a=1%2F, b@c=2";
    private static final String ON = "in.trace-context=true";

    @Test
    @ExtendWith(SharedKafka.class)
    void itGoesFromKafkaToASubscriberAndBack(Rig rig) throws Exception {
        String asks = rig.topic(1);
        String answers = rig.topic(1);
        Broker broker = rig.start(
                "in.from=" + asks, "in.to=ask", "in.user-properties=false", ON, "out.from=answer", "out.to=" + answers);
        Queue<Mqtt5Publish> received = rig.subscribe(broker, "ask");
        ProducerRecord<byte[], byte[]> ask = new ProducerRecord<>(asks, utf8("v"));
        ask.headers()
                .add("traceparent", utf8(PARENT))
                .add("tracestate", utf8(STATE))
                .add("baggage", utf8("user=7"));

        rig.send(ask);
        Rig.await().until(() -> !received.isEmpty());
        Mqtt5Publish message = received.remove();
        assertThat(message.getUserProperties().asList())
                .map(property -> property.getName() + ": " + property.getValue())
                .containsExactly("traceparent: " + PARENT, "tracestate: " + STATE);

        rig.connect(broker).publish(message.extend().topic("answer").build()).join();
        assertThat(rig.read(answers)).singleElement().satisfies(answer -> {
            assertThat(Rig.header(answer, "traceparent")).isEqualTo(PARENT);
            assertThat(Rig.header(answer, "tracestate")).isEqualTo(STATE);
        });
    }

    @Test
    void itIsOffUntilTurnedOn() throws Exception {
        assertThat(passed(PARENT, STATE)).isEmpty();
    }

    @Test
    void namingItsHeadersTooRepeatsNothing() throws Exception {
        assertThat(passed(PARENT, STATE, ON, "in.headers=traceparent,tracestate"))
                .containsExactly(PARENT, STATE);
    }

    @Test
    void aLaterVersionMayHaveMoreFields() throws Exception {
        String parent = "01-" + TRACE + "-" + SPAN + "-01-more";
        assertThat(passed(parent, null, ON)).containsExactly(parent);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                PARENT + "-more",
                PARENT + "\n",
                "ff-" + TRACE + "-" + SPAN + "-01",
                "00-" + TRACE + "-0000000000000000-01",
                "00-00000000000000000000000000000000-" + SPAN + "-01",
                "00-" + TRACE + "-FEDCBA9876543210-01"
            })
    void aMalformedParentTakesItsStateAlong(String parent) throws Exception {
        assertThat(passed(parent, STATE, ON)).isEmpty();
    }

    @Test
    void anOddStateCostsNeitherTheParentNorTheMessage() throws Exception {
        for (String state : List.of("", "a=\0", "a=é", "a=" + "x".repeat(70_000))) {
            assertThat(passed(PARENT, state, ON)).containsExactly(PARENT);
        }
    }

    /** The values of the trace context that a route gives its subscribers. */
    private static List<String> passed(String parent, String state, String... settings) throws Exception {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("scores", 0, 0, null, utf8("v"));
        record.headers().add("traceparent", utf8(parent)).add("tracestate", utf8(state));
        String[] route = Stream.concat(Stream.of("in.from=scores", "in.to=t"), Stream.of(settings))
                .toArray(String[]::new);
        return Configs.read(route).in().get(0).mapper().toMessage(record, SOURCE).userProperties().stream()
                .filter(property -> property.name().startsWith("trace"))
                .map(property -> property.value())
                .toList();
    }
}
