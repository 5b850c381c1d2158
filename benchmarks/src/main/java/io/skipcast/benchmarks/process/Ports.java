package io.skipcast.benchmarks.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports that stay free while their broker is down. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    // Below the range that systems give to outgoing connections.
    private static final int FIRST = 20_000;
    private static final int COUNT = 12_000;

    private static int offset = ThreadLocalRandom.current().nextInt(COUNT);

    private Ports() {}

    public static synchronized int free() {
        for (int tried = 0; tried < COUNT; tried++) {
            int port = FIRST + offset++ % COUNT;
            if (canBind(port)) {
                return port;
            }
        }
        throw new RunFailure("no free port from " + FIRST + " to " + (FIRST + COUNT));
    }

    public static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    public static boolean isListening(int port) {
        try (Socket probe = new Socket()) {
            probe.connect(address(port), 1_000);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean canBind(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(address(port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
