package io.skipcast.client;

import static io.skipcast.client.Fixtures.address;
import static io.skipcast.client.Fixtures.client;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static io.skipcast.client.Fixtures.message;
import static io.skipcast.client.Qos.AT_LEAST_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The subscription that a client makes for its replies, and what else comes on it. */
class ReplyTopicTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static Broker broker;
    private static SkipcastClient service;

    private final List<String> got = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        broker = Fixtures.broker(0).start();
        service = client(address(broker)).connect();
        service.respond("echo", (request, reply) -> reply.text(request.text()));
    }

    @AfterAll
    static void stop() {
        service.close();
        broker.close();
    }

    @Test
    void whatNothingClaimsIsCountedAndHoldsNothingUp() {
        try (SkipcastClient client = client(address(broker)).receiveWindow(1).connect()) {
            String replyTopic =
                    client.request(message("echo", 1, AT_LEAST_ONCE), PATIENCE).topic();
            service.publish(message(replyTopic, "no correlation data", AT_LEAST_ONCE));
            service.publish(Message.builder(replyTopic)
                    .correlationData(new byte[1])
                    .qos(AT_LEAST_ONCE)
                    .build());
            assertThat(client.request(message("echo", 2, AT_LEAST_ONCE), PATIENCE)
                            .text())
                    .isEqualTo("2");
            assertThat(client.dropped()).isEqualTo(2);
        }
    }

    @Test
    void anApplicationGetsTheRepliesToRequestsOfItsOwnMaking() {
        String replyTopic = "replies/anonymous/own";
        try (SkipcastClient client = client(address(broker))
                .clientId("own")
                .subscribe(replyTopic, AT_LEAST_ONCE, reply -> got.add(reply.text()))
                .connect()) {
            assertThat(client.request(message("echo", "the SDK's", AT_LEAST_ONCE), PATIENCE)
                            .topic())
                    .isEqualTo(replyTopic);
            client.publish(Message.builder("echo")
                    .text("mine")
                    .responseTopic(replyTopic)
                    .correlationData(new byte[1])
                    .build());
            eventually().until(() -> got.contains("mine"));
            assertThat(got).containsExactly("mine");

            client.unsubscribe(replyTopic);
            assertThat(client.request(message("echo", "still", AT_LEAST_ONCE), PATIENCE)
                            .text())
                    .isEqualTo("still");
        }
    }

    @Test
    void theFirstRequestsKeepTheirOrder() {
        service.respond("ordered", (request, reply) -> got.add(request.text()));
        List<String> sent = IntStream.range(0, 300).mapToObj(Integer::toString).toList();
        try (SkipcastClient client = client(address(broker)).connect()) {
            sent.stream()
                    .map(text -> client.requestAsync(message("ordered", text, AT_LEAST_ONCE), PATIENCE))
                    .toList()
                    .forEach(reply -> join(reply));
        }
        assertThat(got).isEqualTo(sent);
    }
}
