package io.skipcast.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.client.Message;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs the sample of the SDK's page, as it is printed there. */
class SdkSampleTest {
    private final Broker broker = Broker.builder().mqttPort(0).start();
    private final byte[] bytes = "hooray".getBytes(StandardCharsets.UTF_8);
    private final List<String> heard = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeBroker() {
        broker.close();
    }

    @Test
    void publishesAndSubscribes() {
        broker.subscribe("cheers/#", message -> show(message.text()));
        broker.subscribe("seats/#", message -> show(message.text()));

        try (SkipcastClient client = SkipcastClient.builder(local("a.example.com"), local("b.example.com:1884"))
                .allowHosts(local("*.example.com"))
                .subscribe("scores/42", Qos.AT_LEAST_ONCE, message -> show(message.text()))
                .connect()) {
            client.publish("cheers/42", bytes, Qos.AT_LEAST_ONCE);
            client.publishAsync(
                    Message.builder("seats/7").text("taken").retain(true).build());
            client.subscribe("news/#", Qos.AT_MOST_ONCE, this::flash);
            awaitShutdown();
        }
        assertThat(heard).containsExactlyInAnyOrder("hooray", "taken", "scores/42", "news/1!");
    }

    private void show(String text) {
        heard.add(text);
    }

    private void flash(Message message) {
        heard.add(message.text() + "!");
    }

    private void awaitShutdown() {
        for (String topic : List.of("scores/42", "news/1")) {
            broker.publish(io.skipcast.broker.Message.builder(topic).text(topic).build());
        }
        await().atMost(Duration.ofSeconds(30)).until(() -> heard.size() == 4);
    }

    private String local(String printed) {
        return printed.startsWith("*")
                ? "127.0.0.1"
                : "127.0.0.1:" + broker.port(Port.MQTT).orElseThrow();
    }
}
