package io.skipcast.server.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A process whose output goes to files. Closing kills it. */
public record Child(Process process, Path outFile, Path errFile) implements AutoCloseable {
    public static Child start(ProcessBuilder builder, Path directory) throws IOException {
        Path out = Files.createTempFile(Files.createDirectories(directory), "out", ".log");
        Path err = Files.createTempFile(directory, "err", ".log");
        return new Child(
                builder.directory(directory.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start(),
                out,
                err);
    }

    public String out() throws IOException {
        return Files.readString(outFile);
    }

    public String err() throws IOException {
        return Files.readString(errFile);
    }

    public void awaitOutput(String text) throws IOException {
        await().atMost(Machine.PATIENCE).until(() -> out().contains(text) || !process.isAlive());
        assertThat(out()).as(err()).contains(text);
    }

    public int awaitExit() throws IOException, InterruptedException {
        assertThat(process.waitFor(Machine.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as(err())
                .isTrue();
        return process.exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
