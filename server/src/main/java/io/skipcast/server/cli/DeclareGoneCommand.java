package io.skipcast.server.cli;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "declare-gone", description = "Have brokers that wait for a dead one go on without it.")
final class DeclareGoneCommand extends AdminCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Parameters(paramLabel = "NAME", description = "A broker that 'skipcast status' shows as missing.")
    private String name = "";

    @Option(names = "--yes", description = "Confirms that it has stopped, and is not just out of reach.")
    private boolean confirmed;

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        if (!confirmed) {
            throw Failure.usage("if " + name + " still runs somewhere, two clusters will serve; make sure that it has"
                    + " stopped, and add --yes");
        }
        // A survivor takes some seconds to give up its old view, and only then waits for anyone by name.
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (System.nanoTime() - deadline < 0
                && !admin.get("cluster").path("state").asText().equals("ready")
                && admin.get("brokers").path("missing").isEmpty()) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        output.show(
                terminal,
                admin.post("broker/gone", "name", name),
                () -> "The cluster no longer waits for " + Terminal.printable(name) + ". See 'skipcast status'.");
    }
}
