package io.skipcast.benchmarks.network;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells which process holds the other end of a loopback connection. Only Linux says so without privileges. */
final class Sockets {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp6"), Path.of("/proc/net/tcp"));
    private static final int INODE_COLUMN = 9;

    private Sockets() {}

    static boolean areTraceable() {
        return TABLES.stream().anyMatch(Files::isReadable);
    }

    /** What the other end's file descriptor links to, or empty if it is closed already. */
    static Optional<String> otherEnd(Socket accepted) throws IOException {
        String from = ":%04X".formatted(accepted.getPort());
        String to = ":%04X".formatted(accepted.getLocalPort());
        for (Path table : TABLES.stream().filter(Files::isReadable).toList()) {
            try (Stream<String> lines = Files.lines(table)) {
                Optional<String> found = lines.filter(line -> line.contains(from))
                        .map(line -> line.strip().split(" +"))
                        .filter(columns -> columns[1].endsWith(from) && columns[2].endsWith(to))
                        .map(columns -> "socket:[" + columns[INODE_COLUMN] + "]")
                        .findFirst();
                if (found.isPresent()) {
                    return found;
                }
            }
        }
        return Optional.empty();
    }

    static boolean isHeldBy(long pid, String socket) {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid + "/fd"))) {
            return descriptors.anyMatch(descriptor -> linksTo(descriptor, socket));
        } catch (IOException | UncheckedIOException e) {
            return false; // The process has just ended.
        }
    }

    private static boolean linksTo(Path descriptor, String socket) {
        try {
            return Files.readSymbolicLink(descriptor).toString().equals(socket);
        } catch (IOException e) {
            return false; // Closed since it was listed.
        }
    }
}
