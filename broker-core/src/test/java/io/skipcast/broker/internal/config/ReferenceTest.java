package io.skipcast.broker.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReferenceTest {
    private static final Path REFERENCE = Path.of("../docs/configuration.md");

    @Test
    void theReferenceListsExactlyTheTable() throws IOException {
        List<String> rows = Keys.all().stream().map(ReferenceTest::row).toList();
        List<String> documented = Files.readAllLines(REFERENCE).stream()
                .dropWhile(line -> !line.equals("## Settings"))
                .filter(line -> line.startsWith("| `"))
                .toList();
        assertThat(documented).containsExactlyInAnyOrderElementsOf(rows);
    }

    private static String row(Setting<?> setting) {
        String fallback = setting.standaloneDefault().isEmpty() ? "" : "`" + setting.standaloneDefault() + "`";
        if (!setting.standaloneDefault().equals(setting.embeddedDefault())) {
            fallback += " (standalone)";
        }
        String type = setting.secret() ? "secret" : setting.type().name();
        return "| `" + setting.key() + "` | " + type + " | " + fallback + " | " + setting.description() + " |";
    }
}
