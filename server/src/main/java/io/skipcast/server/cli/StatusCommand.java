package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Show the cluster as one broker sees it, and that broker's plugins.")
final class StatusCommand extends AdminCommand {
    private static final String KAFKA = "kafka";

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        ObjectNode status = (ObjectNode) admin.get("cluster");
        status.set("plugins", admin.get("plugins").path("plugins"));
        ObjectNode reports = (ObjectNode) admin.get("brokers");
        for (JsonNode report : reports.remove("brokers")) {
            for (JsonNode broker : status.path("brokers")) {
                if (broker.path("name").equals(report.path("name"))) {
                    ((ObjectNode) broker).setAll((ObjectNode) report);
                }
            }
        }
        status.setAll(reports);
        output.show(terminal, status, () -> describe(status));
    }

    private static String describe(JsonNode status) {
        String heading = "Broker %s is %s in view %s%s."
                .formatted(
                        status.path("self").asText(),
                        status.path("state").asText(),
                        status.path("view"),
                        whyNotReady(status));
        Table brokers = new Table("BROKER", "STATE", "ROLE", "REPLICATED", "MQTT", "WEBSOCKET", "VERSION", "DISK");
        for (JsonNode broker : status.path("brokers")) {
            String role = broker.path("name").equals(status.path("leader")) ? "leader" : "";
            brokers.row(
                    broker.path("name"),
                    isSilent(broker, status) ? "silent" : broker.path("state"),
                    role,
                    broker.path("replicated").asBoolean() ? "yes" : "no",
                    broker.path("mqtt"),
                    broker.path("websocket"),
                    broker.path("version"),
                    diskUse(broker));
        }
        absentees(status).forEach(brokers::row);
        Table plugins = new Table("PLUGIN", "STATE", "DETAILS");
        for (JsonNode plugin : status.path("plugins")) {
            JsonNode failure = plugin.path("failure");
            plugins.row(
                    plugin.path("name"),
                    failure.isNull() ? "running" : "failed: " + failure.asText(),
                    plugin.path("name").asText().equals(KAFKA)
                            ? ""
                            : plugin.path("details").toString());
        }
        return "%s%n%n%s".formatted(Terminal.printable(heading), brokers)
                + losses(status)
                + (status.path("plugins").isEmpty() ? "" : "%n%n%s".formatted(plugins))
                + kafkaRoutes(status);
    }

    /** The state of each broker that the cluster waits for, or went on without, by its name. */
    private static Map<String, String> absentees(JsonNode status) {
        Map<String, String> states = new TreeMap<>();
        status.path("lost").forEach(loss -> states.put(loss.path("broker").asText(), "lost"));
        status.path("brokers")
                .forEach(broker -> states.remove(broker.path("name").asText()));
        status.path("missing").forEach(name -> states.put(name.asText(), "missing"));
        return states;
    }

    private static String whyNotReady(JsonNode status) {
        String waitingFor = status.path("waitingFor").asText();
        return switch (status.path("state").asText()) {
            case "joining", "paused" -> ". It does not serve while it waits for " + waitingFor;
            case "stopped" -> ": " + waitingFor;
            default -> "";
        };
    }

    private static boolean isSilent(JsonNode broker, JsonNode status) {
        return status.path("silent").valueStream().anyMatch(broker.path("name")::equals);
    }

    private static String diskUse(JsonNode broker) {
        return broker.has("storedBytes")
                ? size(broker.path("storedBytes")) + " of " + size(broker.path("capacityBytes"))
                : "";
    }

    private static String size(JsonNode bytes) {
        double mebibytes = bytes.asDouble() / (1 << 20);
        return mebibytes < 1024
                ? String.format(Locale.ROOT, "%.1f MiB", mebibytes)
                : String.format(Locale.ROOT, "%.1f GiB", mebibytes / 1024);
    }

    private static String losses(JsonNode status) {
        Table losses = new Table("STATE WAS LOST AT", "SESSION SHARDS", "RETAINED SHARDS", "HELD BY");
        for (JsonNode loss : status.path("losses")) {
            losses.row(
                    loss.path("at"),
                    loss.path("sessionShards"),
                    loss.path("retainedShards"),
                    loss.path("holders").valueStream().map(JsonNode::asText).collect(Collectors.joining(", ")));
        }
        return status.path("losses").isEmpty() ? "" : "%n%n%s".formatted(losses);
    }

    private static String kafkaRoutes(JsonNode status) {
        Table routes = new Table("KAFKA ROUTE", "STATE", "RECORDS/S", "LAG", "CAUSE");
        boolean any = false;
        for (JsonNode plugin : status.path("plugins")) {
            for (String direction :
                    plugin.path("name").asText().equals(KAFKA) ? List.of("in", "out") : List.<String>of()) {
                for (JsonNode route : plugin.path("details").path(direction)) {
                    routes.row(
                            direction + " " + route.path("route").asText(),
                            route.path("state"),
                            Math.round(route.path("perSecond").asDouble()),
                            route.path("lag").asText(),
                            route.path("cause"));
                    any = true;
                }
            }
        }
        return any ? "%n%n%s".formatted(routes) : "";
    }
}
