package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.server.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanCommandTest {
    @TempDir
    Path folder;

    @Test
    void theDefaultsAreThePapersExample() throws Exception {
        Path svg = folder.resolve("plan.svg");
        assertThat(Cli.run("plan", "--svg", svg).output())
                .contains("Threshold: 0.000983")
                .containsPattern("random +14.64 +13.73 +3.876 +4.270 +5.336")
                .containsPattern("\nthreshold .* 0.134 +1.996 +5.336");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(svg.toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("threshold 0.000983", "best-width", "4.27");
    }

    @Test
    void aFileGivesTheSizes() throws IOException {
        Path csv = Files.writeString(folder.resolve("topics.csv"), "topic,subscribers\na,3000\nb,1000\n");
        JsonNode plan = Cli.run(
                        "plan",
                        "--csv",
                        csv,
                        "--brokers",
                        4,
                        "--hop-latency",
                        "2ms",
                        "--subscriber-cost",
                        "10us",
                        "--json")
                .json();
        assertThat(plan.path("subscribers").asInt()).isEqualTo(4000);
        // Two hops of 2 ms, and then 750 subscribers of 10 us.
        assertThat(plan.at("/policies/random/worstDelayMillis").asDouble()).isCloseTo(11.5, within(1e-9));
    }

    @Test
    void theSmallestLoadCanBeDrawn() throws IOException {
        Path svg = folder.resolve("plan.svg");
        assertThat(Cli.run("plan", "--brokers", 1, "--topics", 1, "--subscribers", 1, "--svg", svg)
                        .output())
                .contains("always faster");
        assertThat(svg).content().doesNotContain("NaN", "Infinity");
    }

    @Test
    void badInputIsAUsageError() {
        Cli.run("plan", "--brokers", 0).assertFails(2, "broker");
        Cli.run("plan", "--brokers", 1_000_000).assertFails(2, "4096");
        Cli.run("plan", "--hop-latency", "5").assertFails(2, "with its unit");
        Cli.run("plan", "--hop-latency", "0").assertFails(2, "positive");
        Cli.run("plan", "--csv", "a.csv", "--zipf", 1).assertFails(2, "either");
        Cli.run("plan", "--csv", folder.resolve("a.csv")).assertFails(2, "no such file");
        Cli.run("plan", "--svg", folder.resolve("no/plan.svg")).assertFails(1, "cannot write");
    }
}
