package io.skipcast.client;

import static io.skipcast.client.Fixtures.address;
import static io.skipcast.client.Fixtures.assertFails;
import static io.skipcast.client.Fixtures.client;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.skipcast.broker.Broker;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.client.ClientException.Reason;
import io.skipcast.client.Fixtures.Events;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SubscribeOptionsTest {
    private static final SubscribeOptions DEAR =
            new SubscribeOptions().where("json.price > 10 and json.shop != 'a/b+c#&%'");

    private final int port = TestCluster.freePort();
    private final Broker broker = Fixtures.broker(port).start();
    private final Events events = new Events();
    private final SkipcastClient client =
            client(address(broker)).listener(events).connect();
    private final List<String> shown = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        client.close();
        broker.close();
    }

    @Test
    void aPacedSubscriptionEndsOnTheNewestThatMatches() {
        client.subscribe(
                "prices/#",
                new SubscribeOptions().where("json.price > 10").maxRate(2),
                message -> show(message.text()));
        IntStream.range(0, 300)
                .forEach(price -> client.publishAsync(message("prices/tea", priced(price), Qos.AT_LEAST_ONCE)));
        publish(1);
        eventually().until(() -> shown.contains(priced(299)));
        assertThat(shown).startsWith(priced(11)).endsWith(priced(299)).hasSizeLessThan(100);
    }

    @Test
    void optionsHoldAfterALostSessionAndEndWithTheirSubscription() {
        String filter = "prices/+";
        Subscription dear = client.subscribe(filter, DEAR, message -> show(message.text()));
        broker.close();
        Broker second = Fixtures.broker(port).start();
        try (second;
                client) {
            eventually().until(() -> events.heard.contains("session lost"));
            IntStream.of(5, 50).forEach(this::publish);
            eventually().until(() -> !shown.isEmpty());
            dear.close();
            publish(60);
            client.subscribe(filter, Qos.AT_LEAST_ONCE, message -> show(message.text()));
            publish(6);
            eventually().until(() -> shown.contains(priced(6)));
            assertThat(shown).containsExactly(priced(50), priced(6));
            assertThat(events.heard).noneMatch(event -> event.startsWith("unclaimed"));
        }
    }

    @Test
    void whatCannotWorkIsRefusedWithItsCause() {
        assertFails(
                Reason.REFUSED,
                "where",
                () -> client.subscribe("prices/+", new SubscribeOptions().where("json.price >"), message -> {}));
        assertThatIllegalArgumentException().isThrownBy(() -> DEAR.maxRate(Double.NaN));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.subscribe("$with/max-rate=1/a", Qos.AT_MOST_ONCE, message -> {}))
                .withMessageContaining("SubscribeOptions");
        assertThatIllegalArgumentException().isThrownBy(() -> client.subscribe("$share/g/a", DEAR, message -> {}));
        client.subscribe("slow", new SubscribeOptions().maxRate(0.001), message -> {});
        client.subscribe("prices/+", DEAR, message -> {});
        assertThatIllegalStateException()
                .isThrownBy(() -> client.subscribe("prices/tea", Qos.AT_MOST_ONCE, message -> {}));
        assertThatIllegalStateException().isThrownBy(() -> client.subscribe("+", DEAR, message -> {}));
    }

    private void publish(int price) {
        client.publish(message("prices/tea", priced(price), Qos.AT_LEAST_ONCE));
    }

    private void show(String text) {
        shown.add(text);
    }

    private static String priced(int price) {
        return "{\"shop\": \"a\", \"price\": " + price + "}";
    }
}
