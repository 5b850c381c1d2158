package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "drain", description = "Have a broker hand over its state, move its clients off, and exit.")
final class DrainCommand extends AdminCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    @Option(names = "--no-wait", description = "Return once the drain has begun.")
    private boolean noWait;

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        JsonNode progress = admin.post("drain");
        String name = Terminal.printable(progress.path("broker").asText());
        long shown = -1;
        while (progress != null && !progress.path("state").asText().equals("stopped")) {
            long connections = progress.path("connections").asLong();
            if (noWait) {
                output.show(
                        terminal,
                        Map.of("broker", name, "state", "draining"),
                        () -> "Broker " + name + " is draining.");
                return;
            }
            if (connections != shown) {
                terminal.err().println("Draining " + name + ": " + connections + " still connected.");
                shown = connections;
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            progress = admin.getUnlessGone("drain").orElse(null);
        }
        output.show(terminal, Map.of("broker", name, "state", "stopped"), () -> "Broker " + name + " has stopped.");
    }
}
