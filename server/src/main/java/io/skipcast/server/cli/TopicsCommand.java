package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.server.chart.Chart;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "topics", description = "Show the largest and busiest topics, or explain one topic's route.")
final class TopicsCommand extends AdminCommand {
    @Parameters(paramLabel = "TOPIC", arity = "0..1", description = "Explain this topic.")
    private @Nullable String topic;

    @Option(names = "--limit", paramLabel = "N", description = "Topics in each list, up to 100 (default: 10).")
    private int limit = 10;

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        if (limit < 1 || limit > 100) {
            throw Failure.usage("--limit is a number from 1 to 100");
        }
        if (topic != null) {
            JsonNode detail = admin.get("topic", "topic", topic);
            output.show(terminal, detail, () -> explain(detail));
            return;
        }
        JsonNode overview = admin.get("overview");
        List<JsonNode> largest =
                overview.path("largest").valueStream().limit(limit).toList();
        List<JsonNode> busiest =
                overview.path("busiest").valueStream().limit(limit).toList();
        JsonNode silent = overview.path("silent");
        output.show(
                terminal,
                new TreeMap<>(Map.of(
                        "model", overview.path("model"), "largest", largest, "busiest", busiest, "silent", silent)),
                () -> "%s%n%n%s".formatted(table("LARGEST", largest), table("BUSIEST", busiest)));
        if (!silent.isEmpty()) {
            terminal.err()
                    .println("These brokers did not answer, and are not counted: " + Terminal.printable(names(silent)));
        }
    }

    private static Table table(String heading, List<JsonNode> topics) {
        Table table = new Table(
                heading,
                "SUBSCRIPTIONS",
                "PUBLISHES/S",
                "PLACED BY IT",
                "SHARE",
                "THRESHOLD",
                "MODE",
                "DECIDED BY",
                "PLANNED ON",
                "NOW ON");
        for (JsonNode topic : topics) {
            table.row(
                    topic.path("topic"),
                    topic.at("/subscriptions/total"),
                    Chart.number(topic.path("publishesPerSecond").asDouble()),
                    topic.path("subscribers"),
                    Chart.number(topic.path("popularity").asDouble()),
                    Chart.number(topic.path("threshold").asDouble()),
                    topic.path("mode"),
                    topic.path("decidedBy"),
                    names(topic.path("brokers")),
                    topic.path("seated")
                            .propertyStream()
                            .map(seats -> seats.getKey() + ":" + seats.getValue())
                            .collect(Collectors.joining(" ")));
        }
        return table;
    }

    private static String explain(JsonNode detail) {
        StringJoiner parts = new StringJoiner(System.lineSeparator().repeat(2));
        parts.add(table("TOPIC", List.of(detail.path("placement"))).toString());
        JsonNode route = detail.path("route");
        if (route.isNull()) {
            return parts.add("The lookup of its route did not finish in time; try again.")
                    .toString();
        }
        Table keys = new Table("SKIP GRAPH KEY", "KIND", "BROKER");
        route.path("keys").forEach(key -> keys.row(key.path("filter"), key.path("kind"), key.path("owner")));
        parts.add(route.path("keys").isEmpty() ? "No key in the Skip Graph matches it." : keys.toString());
        if (route.path("truncated").asBoolean()) {
            parts.add("There are more keys than are shown, so the tree may be incomplete.");
        }
        Table tree = new Table("HOP", "FROM", "TO");
        route.path("tree").forEach(hop -> tree.row(hop.path("depth"), hop.path("from"), hop.path("to")));
        boolean stays = route.path("tree").isEmpty();
        return parts.add(
                        stays
                                ? "A publish stays on this broker, unless a shared subscription takes it."
                                : tree.toString())
                .toString();
    }

    private static String names(JsonNode brokers) {
        return brokers.valueStream().map(JsonNode::asText).collect(Collectors.joining(" "));
    }
}
