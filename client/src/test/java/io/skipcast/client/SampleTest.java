package io.skipcast.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The sample that opens the SDK's manual. */
class SampleTest {
    @AutoClose
    private final Broker broker = Fixtures.broker(0).start();

    private final List<String> shown = new CopyOnWriteArrayList<>();

    @Test
    void hearsWhatItPublishes() {
        byte[] bytes = {1};
        try (SkipcastClient client = SkipcastClient.builder(local("a.example.com, b.example.com:1884"))
                .allowHosts("*.example.com")
                .subscribe("scores/42", Qos.AT_LEAST_ONCE, message -> show(message.text()))
                .connect()) {
            client.subscribe("news/#", Qos.AT_MOST_ONCE, message -> show(message.topic()));
            client.publish("news/goal", bytes, Qos.AT_LEAST_ONCE);
            client.publishAsync(
                    Message.builder("scores/42").text("1-0").retain(true).build());
            awaitShutdown();
        }
        assertThat(shown).containsExactlyInAnyOrder("news/goal", "1-0");
    }

    private String local(String addressesInTheManual) {
        return Fixtures.address(broker);
    }

    private void show(String text) {
        shown.add(text);
    }

    private void awaitShutdown() {
        Fixtures.eventually().until(() -> shown.size() == 2);
    }
}
