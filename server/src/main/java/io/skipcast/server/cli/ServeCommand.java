package io.skipcast.server.cli;

import io.skipcast.server.node.StandaloneNode;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "serve",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Run one broker. It needs no configuration.",
            "Flags beat variables such as SKIPCAST_MQTT__PORT, which beat the file. SIGTERM drains it."
        })
final class ServeCommand extends Subcommand {
    @Mixin
    private SettingFlags flags = new SettingFlags();

    @Override
    void run(Terminal terminal) {
        try (StandaloneNode node = StandaloneNode.start(flags.load(terminal))) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> drainAndHalt(node), "skipcast-shutdown"));
            terminal.out().println(node.describe());
            node.awaitStop();
        }
    }

    /** Without the halt, the JVM would report even a clean drain as death by a signal. */
    private static void drainAndHalt(StandaloneNode node) {
        node.close();
        Runtime.getRuntime().halt(node.failed() ? ExitCode.SOFTWARE : ExitCode.OK);
    }
}
