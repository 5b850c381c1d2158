package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "follow", description = "Show one client's packets, refusals and drops as they happen, on any broker.")
final class FollowCommand extends AdminCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    @Parameters(paramLabel = "ID", description = "The client id. The client need not be connected yet.")
    private String clientId = "";

    @Option(names = "--count", paramLabel = "N", description = "End after this many events (default: at Ctrl-C).")
    private long count = Long.MAX_VALUE;

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        if (count < 1) {
            throw Failure.usage("--count must be 1 or more");
        }
        JsonNode news = admin.post("session/follow", "id", clientId);
        terminal.err().println("Following " + Terminal.printable(clientId) + ".");
        long left = count;
        while (left > 0 && !terminal.out().checkError()) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            news = admin.post(
                    "session/follow", "id", clientId, "after", news.path("next").asText());
            if (news.path("missed").asLong() > 0) {
                terminal.err().println(news.path("missed") + " events came too fast to be shown.");
            }
            for (JsonNode event : news.path("events")) {
                if (left-- > 0) {
                    output.show(terminal, event, () -> describe(event));
                }
            }
        }
    }

    private static String describe(JsonNode event) {
        return Terminal.printable("%-24s  %s  %-7s  %s"
                .formatted(
                        event.path("at").asText(),
                        event.path("broker").asText(),
                        event.path("kind").asText(),
                        event.path("text").asText()));
    }
}
