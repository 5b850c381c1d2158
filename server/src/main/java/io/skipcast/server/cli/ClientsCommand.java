package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "clients",
        description = "List, show or disconnect the clients of one broker.",
        customSynopsis = "skipcast clients [OPTIONS] [list | show ID | disconnect ID]")
final class ClientsCommand extends AdminCommand {
    private static final int PAGE_SIZE = 1000;

    enum Action {
        LIST,
        SHOW,
        DISCONNECT
    }

    @Parameters(index = "0", arity = "0..1", hidden = true, paramLabel = "ACTION")
    private Action action = Action.LIST;

    @Parameters(index = "1", arity = "0..1", hidden = true, paramLabel = "ID")
    private String clientId = "";

    @Option(names = "--limit", paramLabel = "N", description = "List at most this many (default: 100).")
    private int limit = 100;

    @Option(names = "--after", paramLabel = "ID", description = "List those that follow this client id.")
    private String after = "";

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        if (clientId.isEmpty() != (action == Action.LIST)) {
            throw Failure.usage("'show' and 'disconnect' take a client id, and 'list' takes none");
        }
        switch (action) {
            case LIST -> list(admin, terminal);
            case SHOW -> {
                JsonNode client = admin.get("client", "id", clientId);
                output.show(terminal, client, () -> table(List.of(client)));
            }
            case DISCONNECT ->
                output.show(
                        terminal,
                        admin.post("client/disconnect", "id", clientId),
                        () -> "Disconnected " + Terminal.printable(clientId) + ".");
        }
    }

    private void list(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        if (limit < 1) {
            throw Failure.usage("--limit must be 1 or more");
        }
        List<JsonNode> clients = new ArrayList<>();
        JsonNode next = TextNode.valueOf(after);
        while (next.isTextual() && clients.size() < limit) {
            int wanted = Math.min(PAGE_SIZE, limit - clients.size());
            JsonNode page = admin.get("clients", "after", next.asText(), "limit", Integer.toString(wanted));
            page.path("clients").forEach(clients::add);
            next = page.path("next");
        }
        output.show(terminal, Map.of("clients", clients, "next", next), () -> table(clients));
        if (next.isTextual() && !output.isJson()) {
            terminal.err().println("There are more; raise --limit, or go on with --after and the last id.");
        }
    }

    private static String table(List<JsonNode> clients) {
        Table table =
                new Table("CLIENT", "USER", "ADDRESS", "STATE", "SESSION", "SUBSCRIPTIONS", "QUEUED", "QUEUED BYTES");
        for (JsonNode client : clients) {
            table.row(
                    client.path("clientId"),
                    client.path("user"),
                    client.path("address"),
                    client.path("connected").asBoolean() ? "connected" : "offline",
                    client.path("persistent").asBoolean() ? "persistent" : "clean",
                    client.path("subscriptions"),
                    client.path("queuedMessages"),
                    client.path("queuedBytes"));
        }
        return table.toString();
    }
}
