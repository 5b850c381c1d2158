package io.skipcast.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skipcast.benchmarks.network.LinkCuts;
import io.skipcast.benchmarks.network.Relay;
import io.skipcast.benchmarks.network.Way;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client library must not be what loses or repeats a message, so it is tried on another broker. */
class ClientsTest {
    private static final Way WAY = new Way("client", "mosquitto", false);

    /** Mosquitto promises order only with one message in flight to a subscriber. Publishers may have many. */
    private static final int ORDERLY_WINDOW = 1;

    @Test
    void resumedFlowsAreExactOnMosquitto(@TempDir Path folder) throws IOException {
        Optional<String> program = Child.find("mosquitto");
        assumeTrue(program.isPresent() || "true".equals(System.getenv("CI")), "mosquitto is not installed");
        int port = LoopbackPorts.next();
        Path config = Files.writeString(
                folder.resolve("mosquitto.conf"),
                "listener " + port + " 127.0.0.1\nallow_anonymous true\nmax_queued_messages 100000\n");
        LinkCuts network = new LinkCuts();
        try (Child broker = Child.start(
                        List.of(program.orElseThrow(), "-c", config.toString()), folder.resolve("mosquitto.log"));
                Relay relay = new Relay(port, network, accepted -> Optional.of(WAY));
                Timeline timeline = new Timeline(folder);
                Clients clients = new Clients(timeline, ORDERLY_WINDOW, new Backlog(0))) {
            clients.start(List.of(Ports.address(relay.port())), 400, new Random(1));
            for (int round = 0; round < 8; round++) {
                // Flows pile up half done while one direction is cut.
                network.cut((round % 2 == 0 ? WAY : WAY.back())::equals);
                Wait.until("publishes to be open", () -> clients.unanswered() >= 20);
                relay.reset(way -> true);
                network.heal();
                clients.awaitProgress();
            }
            clients.finish();
            broker.requireAlive();

            assertThat(clients.reconnects()).isGreaterThanOrEqualTo(8);
            assertThat(clients.ledger().totals(1)).matches(DeliveryLedger.Totals::isClean);
            assertThat(clients.ledger().totals(2)).matches(DeliveryLedger.Totals::isClean);
            assertThat(clients.unanswered() + clients.refused() + clients.sessionsLost())
                    .isZero();
        }
    }
}
