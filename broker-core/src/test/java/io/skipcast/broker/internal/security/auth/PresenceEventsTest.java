package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.passwords;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.skipcast.broker.Message;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PresenceEventsTest extends SecuredBrokerCase {
    @Test
    void aSinkHearsWhoCameAndWent() {
        List<Message> heard = new CopyOnWriteArrayList<>();
        site.builder.plugin(new Sink() {
            @Override
            public String name() {
                return "presence";
            }

            @Override
            public List<String> sinkFilters() {
                return List.of("$SYS/brokers/+/clients/#");
            }

            @Override
            public CompletionStage<?> accept(Message message, Origin origin) {
                heard.add(message);
                return CompletableFuture.completedFuture(true);
            }
        });
        site.file(PASSWORDS, passwords("ann")).start();
        long before = System.currentTimeMillis();

        site.connect(as("ann", "a/\"b")).disconnect();
        soon().until(() -> heard.size() == 2);

        assertThat(heard.get(0).topic()).endsWith("/clients/a%2F\"b/connected");
        assertThat(heard.get(1).topic()).endsWith("/clients/a%2F\"b/disconnected");
        JsonObject event = new JsonObject(Buffer.buffer(heard.get(1).payload()));
        assertThat(event.getMap())
                .containsEntry("clientid", "a/\"b")
                .containsEntry("username", "ann")
                .containsEntry("reason", "normal");
        assertThat(event.getLong("ts")).isCloseTo(before, within(60_000L));
    }

    @Test
    void theReasonSaysWhetherTheClientSaidGoodbyeWhateverBecomesOfItsWill() {
        String events = "pattern read $SYS/#\n";
        site.file(ACL, events + "pattern write gone").start();
        RawClient watcher = site.connect(as("", "watcher")).subscribe("$SYS/brokers/+/clients/+/disconnected", 1);

        // The reason code asks for the will.
        site.connect(as("", "polite").will(post("gone", ""))).send(Packets.disconnect(0x04, new Properties()));
        assertThat(new JsonObject(watcher.receive().text()).getString("reason")).isEqualTo("normal");

        RawClient broken = site.connect(as("", "broken").will(post("gone", "")));
        site.rewrite(ACL, events);
        broken.close();
        assertThat(new JsonObject(watcher.receive().text()).getString("reason")).isEqualTo("tcp_closed");
    }
}
