package io.skipcast.benchmarks.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/** The ports of this machine. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    private Ports() {}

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
}
