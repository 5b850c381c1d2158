package io.skipcast.server.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** What tests need of the machine that they run on. */
public final class Machine {
    public static final Duration PATIENCE = Duration.ofSeconds(90);
    public static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    private Machine() {}

    /** Holds a port on which nothing listens. */
    public static Socket deafPort() throws IOException {
        Socket socket = new Socket();
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return socket;
    }

    /** Runs a program that must succeed, and returns its output. */
    public static String run(Path directory, Object... command) throws IOException, InterruptedException {
        try (Child child = Child.start(
                new ProcessBuilder(Stream.of(command).map(String::valueOf).toList()), directory)) {
            assertThat(child.awaitExit()).as(child.err()).isZero();
            return child.out();
        }
    }
}
