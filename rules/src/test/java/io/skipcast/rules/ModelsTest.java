package io.skipcast.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Has Spin search the models of views and shards at small bounds. See docs/invariants.md. */
class ModelsTest {
    @TempDir
    Path folder;

    private record Search(boolean passed, String report) {}

    @BeforeAll
    static void requirePrograms() {
        Programs.require("spin");
        Programs.require("gcc");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "views VIEWS=4",
                "views RESTARTS=2",
                "views DRAINS=1",
                "shards VIEWS=3",
                "shards VIEWS=2 WRITES=2 POWER_LOSSES=1"
            })
    void theInvariantsHoldInEveryState(String arguments) throws Exception {
        Search search = check(arguments, Map.of());

        assertThat(search.passed).as(search.report).isTrue();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            views  VIEWS=2 MISTAKE=NO_FENCE,                          oneViewServes
            views  VIEWS=2 MISTAKE=ANY_HALF_IS_A_MAJORITY,            oneViewServes
            views  VIEWS=4 MISTAKE=ATTEMPTS_IGNORED,                  oneViewServes
            views  VIEWS=2 MISTAKE=FOUNDED_WITHOUT_ALL RESTARTS=1,    oneViewServes
            views  MISTAKE=DRAIN_HEARD_FROM_LATER_VIEW DRAINS=1,      oneViewServes
            shards VIEWS=2 MISTAKE=OLD_OWNER_STAYS_OPEN,              oneOwner
            shards VIEWS=2 MISTAKE=STANDBY_NOT_AWAITED,               stampedCopiesHaveEveryWrite
            shards VIEWS=2 MISTAKE=COMPLETE_BEFORE_BACKFILL,          stampedCopiesHaveEveryWrite
            shards VIEWS=2 MISTAKE=OLD_OWNER_STILL_ANSWERS,           stampedCopiesHaveEveryWrite
            shards VIEWS=3 MISTAKE=STAMP_IGNORED,                     ownerHasEveryWrite
            shards VIEWS=2 MISTAKE=POWER_LOSS_IGNORED POWER_LOSSES=1, ownerHasEveryWrite
            shards VIEWS=3 MISTAKE=OLD_STANDBY_DROPPED_EARLY,         oneFailureLosesNothing
            """)
    void aSeededMistakeIsCaught(String arguments, String invariant) throws Exception {
        assertFails(check(arguments, Map.of()), "assertion violated " + invariant);
    }

    @Test
    void aSearchThatRunsOutOfMemoryDoesNotPass() throws Exception {
        assertFails(check("views VIEWS=4", Map.of("MEMORY_MB", "4", "HASH_BITS", "16")), "The search was not complete");
    }

    @Test
    void boundsTooSmallForAFailedAttemptDoNotPass() throws Exception {
        assertFails(check("views VIEWS=2", Map.of()), "a view serves after an attempt that failed");
    }

    private static void assertFails(Search search, String reason) {
        assertThat(search.report).contains(reason);
        assertThat(search.passed).as(search.report).isFalse();
    }

    private Search check(String arguments, Map<String, String> environment) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("../models/check"));
        command.addAll(List.of(arguments.split(" +")));
        Path report = folder.resolve("report.txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(report.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            return new Search(process.waitFor() == 0, Files.readString(report));
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }
}
