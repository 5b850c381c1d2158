package io.skipcast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;

/** What the SDK's tests share. */
final class Fixtures {
    private Fixtures() {}

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(10));
    }

    static Broker.Builder broker(int port) {
        return Broker.builder().mqttPort(port).set("event-loops", "1");
    }

    static String address(Broker broker) {
        return "127.0.0.1:" + broker.port(Port.MQTT).orElseThrow();
    }

    static ClientBuilder client(String... addresses) {
        return SkipcastClient.builder(addresses).reconnectDelay(Duration.ofMillis(10), Duration.ofMillis(100));
    }

    static Message message(String topic, Object text, Qos qos) {
        return Message.builder(topic).text(text.toString()).qos(qos).build();
    }

    static <T> T join(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, TimeUnit.SECONDS).join();
    }

    static void assertFails(ClientException.Reason reason, String words, ThrowingCallable call) {
        assertThat(Failures.unwrap(catchThrowable(call)))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        ClientException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }

    /** Writes down what a client hears. */
    static final class Events implements ClientListener {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @Override
        public void onConnected(String broker) {
            heard.add("connected");
        }

        @Override
        public void onMoved(String broker) {
            heard.add("moved");
        }

        @Override
        public void onDisconnected(ClientException cause) {
            heard.add("disconnected " + cause.reason());
        }

        @Override
        public void onSessionLost() {
            heard.add("session lost");
        }

        @Override
        public void onSubscriptionLost(String filter, ClientException cause) {
            heard.add("lost " + filter + " " + cause.reason());
        }

        @Override
        public void onRenewalFailed(ClientException cause) {
            heard.add("not renewed " + cause.reason());
        }

        @Override
        public void onUnclaimed(Message message) {
            heard.add("unclaimed " + message.topic());
        }
    }
}
