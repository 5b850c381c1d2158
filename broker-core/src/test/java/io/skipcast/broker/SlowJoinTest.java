package io.skipcast.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

/** A join that a silent member holds up. */
class SlowJoinTest {
    @Test
    void theBrokerStartsAndSaysWhatItWaitsForAndCanJoinOrClose() throws IOException {
        int[] ports = {TestCluster.freePort(), TestCluster.freePort()};
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + silent.getLocalPort();
            try (Broker patient = start(ports[0], address)) {
                try (Broker impatient = start(ports[1], address)) {
                    assertThat(impatient.cluster().state()).isEqualTo(ClusterStatus.State.JOINING);
                    assertThat(impatient.cluster().waitingFor()).contains("an answer", address);
                    assertThat(impatient.port(Port.CLUSTER)).hasValue(ports[1]);
                }
                assertThat(TestCluster.isFree(ports[1])).isTrue();

                silent.close();

                patient.awaitReady(Waits.PATIENCE.multipliedBy(2));
            }
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().endsWith("cluster-join"));
    }

    private static Broker start(int port, String join) {
        return Broker.builder()
                .clusterPort(port)
                .linkPort(0)
                .join(join)
                .set("cluster.bootstrap-size", "1")
                .set("event-loops", "1")
                .start();
    }
}
