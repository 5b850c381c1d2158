package io.skipcast.benchmarks.containment;

import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import java.io.IOException;

/** A publisher whose messages need the broker that will freeze. It idles along until then, and then floods. */
final class Hog {
    /** Its 512 open messages make twice the default {@code routing.window}. */
    private static final int PAYLOAD_BYTES = 64 << 10;

    private final Probe probe;
    private volatile boolean flooding;

    Hog(ServeProcess broker, String topic) throws IOException {
        SocketClient publisher = Probe.connect(broker);
        byte[] payload = new byte[PAYLOAD_BYTES];
        probe = new Probe("Needs it: the publisher that floods", Probe.PERIOD, publisher, number -> {
            do {
                publisher.publish(topic, payload, false);
            } while (flooding);
            publisher.awaitAcknowledgements(0);
        });
    }

    Probe probe() {
        return probe;
    }

    void flood(boolean on) {
        flooding = on;
    }
}
