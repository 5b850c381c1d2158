package io.skipcast.server.cli;

import io.skipcast.broker.internal.standalone.BrokerFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "salvage",
        description = "Copy all that can be read of a damaged data directory into a new one, and say what cannot.")
final class SalvageCommand extends Subcommand {
    @Parameters(
            index = "0",
            paramLabel = "DAMAGED",
            description = "The data directory, whose broker is stopped. It is only read.")
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private Path damaged;

    @Parameters(index = "1", paramLabel = "NEW", description = "The data directory to make.")
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private Path saved;

    @Override
    void run(Terminal terminal) {
        try {
            List<String> losses = BrokerFiles.salvage(damaged, saved);
            losses.forEach(loss -> terminal.out().println(Terminal.printable(loss)));
            terminal.out()
                    .println((losses.isEmpty() ? "Everything" : "The rest")
                            + " is saved. Start the broker with --data-dir " + saved);
        } catch (IOException e) {
            throw new Failure(String.valueOf(e.getMessage()));
        }
    }
}
