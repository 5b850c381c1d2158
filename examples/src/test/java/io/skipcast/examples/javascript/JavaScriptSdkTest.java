package io.skipcast.examples.javascript;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.skipcast.broker.testing.Chromium;
import io.skipcast.broker.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each scenario of {@code client-js/test/cluster} on the packed SDK, in Node and in Chromium side by side. */
class JavaScriptSdkTest {
    private static final Executor OWN_THREAD = task -> new Thread(task).start();

    @TempDir
    private static Path directory;

    private static Chromium page;
    private static KafkaCluster cluster;
    private static PackedSdk sdk;
    private static ControlServer control;

    @BeforeAll
    static void start() throws Exception {
        Programs.require("npm");
        page = Chromium.start(Files.createDirectory(directory.resolve("profile")));
        var installing = CompletableFuture.supplyAsync(() -> PackedSdk.install(directory.resolve("app")), OWN_THREAD);
        cluster = new KafkaCluster(directory);
        cluster.start();
        sdk = installing.join();
        control = new ControlServer(cluster, sdk.bundle());
        page.open(control.url());
        page.awaitText("h1", "Scenarios");
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {page, control, cluster}) {
            if (part != null) {
                part.close();
            }
        }
    }

    /** The quick scenarios run while a token grows old. The crash comes last, since its broker stays dead. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "publishesAndSubscribes explainsRefusals filtersAndPaces resumesFromItsStoreAndReportsAGap"
                        + " leavesInKafkaWhatASlowHandlerCannotTake renewsItsToken",
                "movesUnderTraffic",
                "resumesAfterACrash"
            })
    void itWorksInNodeAndInChromium(String scenario) {
        String script = "import('./%s').then(({run}) => run('%s', '%s', '%s'))";
        String reported = script + ".then(() => '', error => error.stack)";
        CompletableFuture<Object> inChromium = CompletableFuture.supplyAsync(
                () -> page.evaluate(reported.formatted("bundle.js", scenario, "chromium", control.url())), OWN_THREAD);
        assertAll(
                scenario,
                () -> sdk.runInNode("await " + script.formatted("scenarios.js", scenario, "node", control.url())),
                () -> assertThat(inChromium.join())
                        .as("the failure in Chromium")
                        .isEqualTo(""),
                () -> assertThat(page.errors()).isEmpty());
    }
}
