package io.skipcast.broker.internal.io.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.internal.concurrent.ChildJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreshAddressesTest {
    private static final String NAME = "brokers.test";

    /** Its JVM has a hosts file of its own, and keeps every answer and every failure for ever. */
    static final class Lookups {
        public static void main(String[] arguments) throws IOException {
            Security.setProperty("networkaddress.cache.ttl", "-1");
            Security.setProperty("networkaddress.cache.negative.ttl", "-1");
            Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
            assertThatThrownBy(() -> FreshAddresses.of(NAME)).isInstanceOf(UnknownHostException.class);
            for (String address : List.of("127.0.0.2", "127.0.0.3")) {
                Files.writeString(hosts, address + " " + NAME + "\n");
                assertThat(FreshAddresses.of(NAME)).containsExactly(InetAddress.getByName(address));
            }
            assertThatThrownBy(() -> InetAddress.getAllByName(NAME)).isInstanceOf(UnknownHostException.class);
            System.out.println("found both");
        }
    }

    /** The JVM's cache gives the same objects again, and only the system's resolver makes new ones. */
    @Test
    void theSystemIsAskedAgainLongBeforeTheCacheExpires() throws IOException {
        InetAddress first = FreshAddresses.of("localhost")[0];
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(FreshAddresses.of("localhost")[0])
                        .isEqualTo(first)
                        .isNotSameAs(first));
    }

    @Test
    void aNewAddressIsFoundWhateverTheJvmHasCached(@TempDir Path folder) throws IOException {
        Path hosts = Files.createFile(folder.resolve("hosts"));
        try (ChildJvm child = new ChildJvm(List.of("-Djdk.net.hosts.file=" + hosts), Lookups.class)) {
            assertThat(child.next("found ")).isEqualTo("both");
        }
    }
}
