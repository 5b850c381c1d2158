package io.skipcast.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConsolePagesTest {
    private static final Path FILES = Path.of("src/main/resources/io/skipcast/server/admin/console");

    @Test
    void servesEachOfItsFilesUnderAStrictPolicyAndNothingElse() throws IOException {
        try (Embedded node = Embedded.start(null, builder -> {});
                Stream<Path> files = Files.list(FILES)) {
            for (Path file : files.toList()) {
                Http answer = node.send(file.endsWith("index.html") ? "GET /" : "GET /console/" + file.getFileName());
                assertThat(answer.body()).isEqualTo(Files.readString(file));
                assertThat(answer.head()).contains("default-src 'none'", "trusted-types 'none'");
            }
            for (String other : List.of("missing.js", "../openapi.yaml", "..%2FGuard.class", "")) {
                assertThat(node.send("GET /console/" + other).status())
                        .as(other)
                        .isEqualTo(404);
            }
        }
    }
}
