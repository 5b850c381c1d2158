package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.process.SocketClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/** The bulk of what waits for the absent subscriber: large messages, which must all come back in order, byte for byte. */
final class Backlog {
    static final String TOPIC = "backlog";

    private static final int MESSAGE_BYTES = 32 << 10;

    private final int messages;
    private int intact;
    private int wrong;

    Backlog(int mebibytes) {
        messages = mebibytes * ((1 << 20) / MESSAGE_BYTES);
    }

    void publish(InetSocketAddress broker) throws IOException {
        try (SocketClient publisher = new SocketClient(broker, "backlog-publisher", false, 2 * MESSAGE_BYTES)) {
            for (int number = 0; number < messages; number++) {
                publisher.publish(TOPIC, payload(number), false);
            }
            publisher.awaitAcknowledgements(0);
        }
    }

    /** It goes at QoS 1, so a repeat is no fault. */
    synchronized void received(ByteBuffer payload) {
        int number = payload.getInt(payload.position());
        if (number > intact || !payload.equals(ByteBuffer.wrap(payload(number)))) {
            wrong++;
        } else if (number == intact) {
            intact++;
        }
    }

    synchronized int arrivals() {
        return intact + wrong;
    }

    synchronized boolean isWhole() {
        return intact == messages && wrong == 0;
    }

    @Override
    public synchronized String toString() {
        return "Backlog of %d MiB: %d of %d messages came in order, and %d were damaged or out of order."
                .formatted((long) messages * MESSAGE_BYTES >> 20, intact, messages, wrong);
    }

    static byte[] payload(int number) {
        byte[] bytes = new byte[MESSAGE_BYTES];
        new SplittableRandom(number).nextBytes(bytes);
        return ByteBuffer.wrap(bytes).putInt(number).array();
    }
}
