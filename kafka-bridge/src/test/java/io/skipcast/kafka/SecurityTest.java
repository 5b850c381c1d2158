package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.utf8;
import static io.skipcast.kafka.SharedKafka.PASSWORD;
import static io.skipcast.kafka.SharedKafka.STORE_PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Qos;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedKafka.class)
class SecurityTest {
    @Test
    void saslAndTlsPassThroughInBothDirections(Rig rig) throws Exception {
        CapturedLog log = rig.own(new CapturedLog());
        Valve valve = Valve.watching();
        Broker broker = start(rig, valve, "password=\"" + PASSWORD + "\"");

        broker.publish("up", utf8("round trip"), Qos.AT_LEAST_ONCE)
                .toCompletableFuture()
                .join();

        await().untilAsserted(() -> assertThat(valve.passedOn("down")).containsExactly("round trip"));
        assertThat(log.text() + broker.plugins())
                .contains("sasl.jaas.config = [hidden]")
                .doesNotContain(PASSWORD, STORE_PASSWORD);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "password=\"wrong-sesame\"  | Authentication failed",
                "password=open wrong-sesame | sasl.jaas.config is malformed"
            })
    void aFailedLoginIsExplainedWithoutItsSecret(String password, String explanation, Rig rig) {
        CapturedLog log = rig.own(new CapturedLog());
        Broker broker = start(rig, Valve.watching(), password);

        CompletableFuture<?> publish =
                broker.publish("up", utf8("x"), Qos.AT_MOST_ONCE).toCompletableFuture();
        await().untilAsserted(() ->
                assertThat(status(broker, "in", "lastError.message")).asString().contains(explanation));
        String shown = broker.plugins().toString();
        publish.join();
        broker.close();

        assertThat(log.text()).contains("Kafka in route", "Kafka out route", explanation);
        assertThat(log.text() + shown).doesNotContain("sesame", STORE_PASSWORD);
    }

    private static Broker start(Rig rig, Valve valve, String password) {
        String topic = rig.topic(1);
        return rig.start(
                valve,
                "properties.bootstrap.servers=" + rig.kafka.address("SASL_SSL"),
                "properties.security.protocol=SASL_SSL",
                "properties.sasl.mechanism=PLAIN",
                "properties.sasl.jaas.config=" + SharedKafka.login("username=\"bridge\" " + password),
                "properties.ssl.truststore.location=" + rig.keyStore,
                "properties.ssl.truststore.password=" + STORE_PASSWORD,
                "in.from=" + topic,
                "in.to=down",
                "in.echo=true",
                "out.from=up",
                "out.to=" + topic);
    }
}
