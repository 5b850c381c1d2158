package io.skipcast.localkafka;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Ports that are chosen now and bound later. They lie below the range that the system hands out, so they stay free. */
public final class LoopbackPorts {
    private static final int FIRST = 10_000;
    private static final int COUNT = 10_000;

    private static int offset = ThreadLocalRandom.current().nextInt(COUNT);

    private LoopbackPorts() {}

    /** A port of 127.0.0.1 that is free, and was not given before. */
    public static synchronized int next() {
        IOException refusal = null;
        for (int tried = 0; tried < COUNT; tried++) {
            int port = FIRST + offset++ % COUNT;
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName("127.0.0.1"))) {
                return socket.getLocalPort();
            } catch (IOException e) {
                refusal = e;
            }
        }
        throw new IllegalStateException("no free port from " + FIRST + " to " + (FIRST + COUNT), refusal);
    }
}
