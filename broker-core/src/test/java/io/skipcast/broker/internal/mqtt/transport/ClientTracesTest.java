package io.skipcast.broker.internal.mqtt.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.node.client.TracePage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClientTracesTest {
    private final ClientTraces traces = new ClientTraces();

    @Test
    void onlyAFewAreFollowedAndOnlyWhileSomebodyReads() {
        IntStream.range(0, ClientTraces.MAX_CLIENTS).forEach(i -> traces.follow("c" + i, 0));
        assertThat(traces.follow("another", 0)).isEmpty();
        assertThat(traces.follow("c0", 5_000)).containsSame(traces.current().get("c0"));

        traces.expire(ClientTraces.PATIENCE_MILLIS + 1);

        assertThat(traces.current()).containsOnlyKeys("c0");
    }

    @Test
    void aSlowReaderIsToldHowMuchItMissed() {
        ClientTrace trace = new ClientTrace();
        IntStream.range(0, ClientTrace.MAX_EVENTS + 7).forEach(i -> trace.add(TracePage.Kind.IN, "e" + i));

        TracePage page = trace.read(2);

        assertThat(page.missed()).isEqualTo(5);
        assertThat(page.events()).hasSize(ClientTrace.MAX_EVENTS);
        assertThat(page.events().get(0).text()).isEqualTo("e7");
        assertThat(trace.read(page.next()).events()).isEmpty();
        assertThat(trace.read(Long.MAX_VALUE)).isEqualTo(new TracePage(List.of(), 0, page.next()));
    }

    @Test
    void aMalformedPacketIsDescribedToo() {
        ClientTrace trace = new ClientTrace();
        trace.packet(TracePage.Kind.IN, Version.MQTT_5, new byte[] {0x40, 1, 0, 9}, 0, 3);
        trace.packet(TracePage.Kind.IN, Version.MQTT_5, new byte[] {(byte) 0x90, 3, 0, 1, 100}, 0, 5);

        assertThat(trace.read(0).events())
                .extracting(TracePage.Event::text)
                .containsExactly("PUBACK, which is too short", "SUBACK, which is too short");
    }
}
