package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sessions",
        description = "Find, disconnect or delete the sessions of the whole cluster.",
        subcommands = {
            SessionsCommand.Listing.class,
            SessionsCommand.Show.class,
            SessionsCommand.Disconnect.class,
            SessionsCommand.Delete.class
        })
final class SessionsCommand {
    private static final int FILTERS_IN_A_ROW = 3;

    @Command(name = "list", sortOptions = false, description = "List persistent sessions, largest backlog first.")
    static final class Listing extends AdminCommand {
        @Option(names = "--user", paramLabel = "NAME", description = "Only this user's.")
        private @Nullable String user;

        @Option(names = "--prefix", paramLabel = "TEXT", description = "Only those whose client id starts with this.")
        private String prefix = "";

        @Option(names = "--offline", description = "Only those whose client is away.")
        private boolean offline;

        @Option(names = "--connected", description = "Only those whose client is connected.")
        private boolean connected;

        @Option(names = "--backlog", description = "Only those for which messages wait.")
        private boolean backlog;

        @Option(names = "--all", description = "Also those that end with their connections.")
        private boolean all;

        @Option(names = "--limit", paramLabel = "N", description = "List at most this many (default: 100).")
        private int limit = 100;

        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            if (offline && connected) {
                throw Failure.usage("give --offline or --connected, not both");
            }
            List<String> parameters = new ArrayList<>(List.of("prefix", prefix));
            parameters.addAll(List.of("state", offline ? "offline" : connected ? "connected" : "any"));
            parameters.addAll(List.of("kind", all ? "all" : "persistent", "minQueuedBytes", backlog ? "1" : "0"));
            if (user != null) {
                parameters.addAll(List.of("user", user));
            }
            ObjectNode list = admin.getPages("sessions", limit, parameters.toArray(String[]::new));
            output.show(terminal, list, () -> table(list.path("sessions")));
            if (list.path("next").isTextual() && !output.isJson()) {
                terminal.err().println(list.path("matched") + " sessions match; raise --limit to see more.");
            }
        }
    }

    private abstract static class OfOne extends AdminCommand {
        @Parameters(paramLabel = "ID", description = "The client id.")
        String clientId = "";
    }

    @Command(name = "show", description = "Show one session, with its filters, queue and drops.")
    static final class Show extends OfOne {
        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            JsonNode session = admin.get("session", "id", clientId);
            output.show(terminal, session, () -> describe(session));
        }
    }

    @Command(name = "disconnect", description = "End a client's connection. A persistent session stays.")
    static final class Disconnect extends OfOne {
        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            output.show(
                    terminal,
                    admin.post("session/disconnect", "id", clientId),
                    () -> "Disconnected " + Terminal.printable(clientId) + ".");
        }
    }

    @Command(name = "delete", description = "End a session for good, with its subscriptions and its backlog.")
    static final class Delete extends OfOne {
        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            output.show(
                    terminal,
                    admin.delete("session", "id", clientId),
                    () -> "Deleted the session of " + Terminal.printable(clientId) + ".");
        }
    }

    private static String table(JsonNode sessions) {
        Table table = new Table("CLIENT", "USER", "BROKER", "STATE", "QUEUED", "QUEUED BYTES", "EXPIRES", "FILTERS");
        for (JsonNode session : sessions) {
            List<String> filters = session.path("filters").findValuesAsText("filter").stream()
                    .limit(FILTERS_IN_A_ROW)
                    .toList();
            int more = session.path("subscriptions").asInt() - filters.size();
            table.row(
                    session.path("clientId"),
                    session.path("user"),
                    session.path("broker"),
                    session.path("connected").asBoolean() ? "connected" : "offline",
                    session.path("queuedMessages"),
                    session.path("queuedBytes"),
                    expiry(session),
                    String.join(" ", filters) + (more > 0 ? " and " + more + " more" : ""));
        }
        return table.toString();
    }

    private static String describe(JsonNode session) {
        Table table = new Table()
                .row("Client", session.path("clientId"))
                .row("User", session.path("user"))
                .row("Broker", session.path("broker"))
                .row(
                        "State",
                        session.path("connected").asBoolean()
                                ? "connected from " + session.path("address").asText()
                                : "offline since "
                                        + session.path("offlineSince").asText("just now"))
                .row("Expires", expiry(session))
                .row("Queued", session.path("queuedMessages") + " messages, " + session.path("queuedBytes") + " bytes");
        session.path("dropped")
                .properties()
                .forEach(drop -> table.row("Dropped", drop.getValue() + " (" + drop.getKey() + ")"));
        table.row("Subscriptions", session.path("subscriptions"));
        for (JsonNode filter : session.path("filters")) {
            table.row("", filter.path("filter"), "QoS " + filter.path("qos"), filter.path("options"));
        }
        return table.toString();
    }

    private static String expiry(JsonNode session) {
        if (!session.path("persistent").asBoolean()) {
            return "on disconnect";
        } else if (session.path("expirySeconds").isNull()) {
            return "never";
        }
        return session.path("expiresAt").asText(session.path("expirySeconds") + " s after disconnect");
    }
}
