package io.skipcast.broker.internal.io.disk;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the first release stored opens whole. See {@link Format1Samples}. */
class MigrationTest {
    @TempDir
    Path path;

    @ParameterizedTest
    @ValueSource(strings = {"lone-stopped/a", "lone-killed/a"})
    void aLoneBrokerHasAllThatItStored(String sample) throws IOException {
        assertThatALoneBrokerIsWhole(Format1Samples.copy(sample, path));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cluster-stopped", "cluster-killed"})
    void aClusterHasAllThatItStoredAndNothingThatWasDeleted(String sample) throws IOException {
        Format1Samples.copy(sample, path);
        try (TestCluster cluster = TestCluster.start(
                3, (index, builder) -> builder.dataDir(path.resolve("abc".substring(index, index + 1))))) {
            assertThatAllIsThere(cluster.mqttPort(2));
        }
    }

    @Test
    void aJournalThatWasSetAsideStaysAndOpensByItself() throws IOException {
        Format1Samples.copy("set-aside/a", path);
        Broker.builder().dataDir(path).start().close();

        try (Stream<Path> entries = Files.list(path)) {
            assertThatALoneBrokerIsWhole(
                    entries.filter(entry -> entry.getFileName().toString().startsWith("set-aside-"))
                            .findFirst()
                            .orElseThrow());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUpgradeThatIsCutShortIsFinishedAtTheNextStart(boolean formatWritten) throws IOException {
        Path old = Format1Samples.copy("lone-killed/a", path.resolve("old"));
        Path data = Format1Samples.copy("lone-killed/a", path.resolve("data"));
        DataDirectory.open(data, null).close();
        for (String file : List.of("journal.mv", "watermark")) {
            Files.copy(old.resolve(file), data.resolve(file));
        }
        if (!formatWritten) {
            Files.writeString(data.resolve("format"), "1\n");
            try (Stream<Path> files = Files.walk(data.resolve("shards"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
                }
            }
        }

        assertThatALoneBrokerIsWhole(data);
    }

    private static void assertThatALoneBrokerIsWhole(Path data) {
        try (Broker broker = Broker.builder().dataDir(data).mqttPort(0).start()) {
            assertThatAllIsThere(broker.port(Port.MQTT).orElseThrow());
        }
        assertThat(data.resolve("format")).content().isEqualTo("2\n");
        assertThat(data.resolve("journal.mv")).doesNotExist();
    }

    private static void assertThatAllIsThere(int port) {
        try (RawClient payer = resume(port, "payer");
                RawClient exact = resume(port, "exact");
                RawClient mourner = resume(port, "mourner");
                RawClient other = RawClient.open(port)) {
            assertThat(other.attempt(hello("deleted")).sessionPresent()).isFalse();
            payer.send(Packets.post("pay", "waiting").qos(2).bytes(Version.MQTT_5, 7))
                    .expectSuccess(PacketType.PUBREC, 7);
            payer.ack(PacketType.PUBREL, 7).expectSuccess(PacketType.PUBCOMP, 7);
            payer.publish(Packets.post("pay", "end").qos(2))
                    .publish(Packets.post("orders/new", "end").qos(1));

            exact.expectSuccess(PacketType.PUBREL, 1);
            exact.ack(PacketType.PUBCOMP, 1);
            assertThat(exact.receive()).extracting(Reply::text, Reply::packetId).containsExactly("sent", 2);
            assertThat(exact.receiveUntil("end")).containsExactly("waiting");
            assertThat(mourner.receive().text()).isEqualTo("farewell");
            other.subscribe("r/#", 0);
            payer.publish(Packets.post("r/end", "end"));
            assertThat(other.receiveUntil("end")).containsExactlyInAnyOrderElementsOf(numbered("value ", 20));
        }
        for (int i = 0; i < 6; i++) {
            try (RawClient away = resume(port, "away" + i)) {
                assertThat(away.receiveUntil("end")).isEqualTo(numbered("order ", 50));
            }
        }
    }

    private static RawClient resume(int port, String clientId) {
        RawClient client = RawClient.open(port).connect(hello(clientId));
        assertThat(client.connack().sessionPresent()).as(clientId).isTrue();
        return client;
    }

    private static Packets.Hello hello(String clientId) {
        return Packets.hello(Version.MQTT_5, clientId).persistent();
    }

    private static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }
}
