package io.skipcast.benchmarks.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A run's folder of logs and data, which is deleted unless the run failed. */
public final class Scratch implements AutoCloseable {
    private final Path path;
    private boolean succeeded;

    public Scratch(String name) throws IOException {
        path = Files.createTempDirectory("skipcast-" + name + "-");
    }

    public Path path() {
        return path;
    }

    public void succeed() {
        succeeded = true;
    }

    @Override
    public void close() {
        if (succeeded) {
            delete(path);
        } else {
            System.err.println("The logs are kept in " + path);
        }
    }

    public static void delete(Path folder) {
        if (Files.notExists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
