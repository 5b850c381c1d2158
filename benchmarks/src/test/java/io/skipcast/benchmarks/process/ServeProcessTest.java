package io.skipcast.benchmarks.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServeProcessTest {
    /** The flag that it leaves out is for the commands that end at once. */
    private static final Pattern BROKER_FLAG = Pattern.compile("-XX:(?!TieredStopAtLevel)[+\\w=-]+");

    @ParameterizedTest
    @ValueSource(strings = {"../skipcast", "../deploy/archive/skipcast"})
    void measuredBrokersHaveTheFlagsOfTheLauncher(String launcher) throws IOException {
        assertThat(BROKER_FLAG
                        .matcher(Files.readString(Path.of(launcher)))
                        .results()
                        .map(MatchResult::group))
                .containsExactlyInAnyOrderElementsOf(ServeProcess.JVM_FLAGS.stream()
                        .filter(flag -> flag.startsWith("-XX:"))
                        .toList());
    }
}
