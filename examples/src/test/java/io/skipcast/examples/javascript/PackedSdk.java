package io.skipcast.examples.javascript;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A scratch project that has installed the packed SDK, as a user's would, and has built the scenarios against it. */
record PackedSdk(Path project) {
    private static final Path SOURCE = Path.of("../client-js").toAbsolutePath().normalize();
    private static final Path TOOLS = SOURCE.resolve("node_modules/.bin");

    static PackedSdk install(Path project) {
        try {
            Files.createDirectories(project);
            PackedSdk sdk = new PackedSdk(project);
            sdk.pack();
            sdk.build();
            return sdk;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path bundle() {
        return project.resolve("bundle.js");
    }

    /** Node must end by itself, which it does only if the client leaves no socket or timer behind. */
    void runInNode(String script) throws IOException {
        run(project, Programs.require("node"), "--input-type=module", "--eval", script);
    }

    private void pack() throws IOException {
        Path npm = Programs.require("npm");
        if (!Files.exists(TOOLS)) {
            // A build with -Dquick has not done this.
            run(SOURCE, npm, "ci", "--ignore-scripts", "--prefer-offline");
        }
        run(SOURCE, npm, "pack", "--pack-destination", project);
        Files.writeString(project.resolve("package.json"), "{\"private\": true, \"type\": \"module\"}");
        Files.copy(SOURCE.resolve(".npmrc"), project.resolve(".npmrc"));
        try (var packed = Files.newDirectoryStream(project, "*.tgz")) {
            run(
                    project,
                    npm,
                    "install",
                    "--ignore-scripts",
                    "--prefer-offline",
                    packed.iterator().next());
        }
    }

    /** The compiler checks the scenarios against the packed types. */
    private void build() throws IOException {
        for (String file : List.of("scenarios.ts", "support.ts")) {
            Files.copy(SOURCE.resolve("test/cluster").resolve(file), project.resolve(file));
        }
        run(project, TOOLS.resolve("tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "scenarios.ts");
        run(project, TOOLS.resolve("esbuild"), "scenarios.js", "--bundle", "--format=esm", "--outfile=" + bundle());
    }

    private void run(Path directory, Object... words) throws IOException {
        List<String> command = new ArrayList<>();
        List.of(words).forEach(word -> command.add(word.toString()));
        Path log = Files.createTempFile(project, "output", ".log");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Process ended =
                process.onExit().completeOnTimeout(null, 150, TimeUnit.SECONDS).join();
        process.destroyForcibly();
        assertThat(ended != null && ended.exitValue() == 0)
                .as("%s succeeds. It printed:%n%s", command, Files.readString(log))
                .isTrue();
    }
}
