package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.skipcast.node.model.Topics;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "retained",
        description = "List, show or delete the cluster's retained messages.",
        subcommands = {RetainedCommand.Listing.class, RetainedCommand.Show.class, RetainedCommand.Delete.class})
final class RetainedCommand {
    @Command(name = "list", description = "List the retained messages that match a filter, in the order of topics.")
    static final class Listing extends AdminCommand {
        @Parameters(paramLabel = "FILTER", arity = "0..1", description = "A topic filter (default: #).")
        private String filter = "#";

        @Option(names = "--limit", paramLabel = "N", description = "List at most this many (default: 1000).")
        private int limit = 1_000;

        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            ObjectNode list = admin.getPages("retained", limit, "filter", filter);
            Table table = new Table("TOPIC", "QOS", "BYTES", "EXPIRES");
            for (JsonNode message : list.path("retained")) {
                table.row(
                        message.path("topic"),
                        message.path("qos"),
                        message.path("bytes"),
                        message.path("expiresAt").asText("never"));
            }
            output.show(terminal, list, table::toString);
            if (list.path("next").isTextual() && !output.isJson()) {
                terminal.err().println("There may be more; raise --limit, or narrow the filter.");
            }
        }
    }

    @Command(name = "show", description = "Show a topic's retained message. --json gives its payload exactly.")
    static final class Show extends AdminCommand {
        @Parameters(paramLabel = "TOPIC")
        private String topic = "";

        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            JsonNode message = admin.get("retained/message", "topic", topic);
            output.show(
                    terminal,
                    message,
                    () -> new Table()
                            .row("Topic", message.path("topic"))
                            .row("QoS", message.path("qos"))
                            .row("Bytes", message.path("bytes"))
                            .row("Expires", message.path("expiresAt").asText("never"))
                            .row("Payload (" + message.path("encoding").asText() + ")", message.path("payload"))
                            .toString());
        }
    }

    @Command(name = "delete", description = "Delete the retained messages that match a filter.")
    static final class Delete extends AdminCommand {
        @Parameters(paramLabel = "FILTER", description = "A topic, or a topic filter.")
        private String filter = "";

        @Option(names = "--yes", description = "Confirms a filter with wildcards.")
        private boolean confirmed;

        @Override
        void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
            if (Topics.hasWildcard(filter) && !confirmed) {
                throw Failure.usage("this deletes all that 'skipcast retained list' shows for the filter; add --yes");
            }
            long deleted = 0;
            for (String after = ""; after != null; ) {
                JsonNode page = admin.delete(
                        "retained", "filter", filter, "after", after, "limit", Integer.toString(AdminClient.PAGE_SIZE));
                deleted += page.path("deleted").asLong();
                after = page.path("next").textValue();
            }
            String summary = "Deleted " + deleted + " retained message" + (deleted == 1 ? "." : "s.");
            output.show(terminal, Map.of("deleted", deleted), () -> summary);
        }
    }
}
