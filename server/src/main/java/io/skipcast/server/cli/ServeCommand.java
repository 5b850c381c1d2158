package io.skipcast.server.cli;

import io.skipcast.server.node.Configuration;
import io.skipcast.server.node.StandaloneNode;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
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
        Configuration configuration = flags.load(terminal);
        CompletableFuture<StandaloneNode> started = new CompletableFuture<>();
        // Plugins and libraries start threads that the broker does not know of.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            if (failure instanceof Error error) {
                started.thenAccept(node -> node.fail(thread, error));
            }
            LoggerFactory.getLogger(ServeCommand.class).error("The thread {} has failed", thread.getName(), failure);
        });
        try (StandaloneNode node = StandaloneNode.start(configuration)) {
            started.complete(node);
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
