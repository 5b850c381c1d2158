package io.skipcast.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps the files that cannot inherit from the root pom in step with it. */
class VersionTest {
    private static final List<String> NO_LIBRARIES =
            List.of("local-kafka", "client-js", "examples", "benchmarks", "rules");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bom/pom.xml                     | <artifactId>bom</artifactId>\\s*<version>(.+)</version>
            docs/dependencies.md            | <version>(.+)</version>
            docs/dependencies.md            | io.skipcast:bom:([^"]+)
            README.md                       | io.skipcast:broker-core:([^`]+)
            deploy/helm/skipcast/Chart.yaml | [vV]ersion: (\\d.+)
            client-js/package.json          | "version": "(.+)"
            """)
    void aFileNamesTheProjectsVersion(String file, String pattern) throws IOException {
        assertThat(find(file, pattern))
                .containsOnly(find("pom.xml", "<version>(.+)</version>").get(0));
    }

    @Test
    void theBomListsEveryLibrary() throws IOException {
        List<String> libraries = new ArrayList<>(find("pom.xml", "<module>(.+)</module>"));
        libraries.removeAll(NO_LIBRARIES);
        assertThat(find("bom/pom.xml", "io.skipcast</groupId>\\s*<artifactId>(.+)</artifactId>"))
                .containsExactlyInAnyOrderElementsOf(libraries);
    }

    private static List<String> find(String file, String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(Path.of("..", file)))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
