package io.skipcast.examples.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** The JDK's jar tool. */
public final class Jars {
    private Jars() {}

    /** Packs a file or folder below each root, under its name within that root. */
    public static Path pack(Path jar, Map<Path, String> contents) throws IOException {
        Files.createDirectories(jar.getParent());
        List<String> arguments = new ArrayList<>(List.of("--create", "--no-compress", "--file", jar.toString()));
        contents.forEach((root, name) -> arguments.addAll(List.of("-C", root.toString(), name)));
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, arguments.toArray(String[]::new)))
                .isZero();
        return jar;
    }
}
