package io.skipcast.server.cli;

import io.skipcast.broker.internal.standalone.StandaloneSettings;
import io.skipcast.server.node.Configuration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "config",
        description = "Check or print the settings that 'serve' would use.",
        subcommands = {ConfigCommand.Check.class, ConfigCommand.Print.class})
final class ConfigCommand {
    /** Takes the flags of {@code serve}, and the file without its flag too. */
    private abstract static class Reading extends Subcommand {
        @Parameters(paramLabel = "FILE", arity = "0..1", description = "The same as --config.")
        private @Nullable Path file;

        @Mixin
        private SettingFlags flags = new SettingFlags();

        Configuration load(Terminal terminal) {
            if (file != null) {
                if (flags.file != null) {
                    throw Failure.usage("two files are given, " + flags.file + " and " + file + "; give one");
                }
                flags.file = file;
            }
            return flags.load(terminal);
        }
    }

    @Command(
            name = "check",
            sortOptions = false,
            abbreviateSynopsis = true,
            description = "Check the settings, and start nothing.")
    static final class Check extends Reading {
        @Override
        void run(Terminal terminal) {
            load(terminal).check();
            terminal.out().println("The configuration is valid.");
        }
    }

    @Command(
            name = "print",
            sortOptions = false,
            abbreviateSynopsis = true,
            description = "Show each setting and where it came from. Secrets are hidden.")
    static final class Print extends Reading {
        @Mixin
        private Output output = new Output();

        @Override
        void run(Terminal terminal) {
            List<StandaloneSettings.Shown> entries = load(terminal).settings().all();
            Table table = new Table("KEY", "VALUE", "FROM");
            entries.forEach(entry -> table.row(entry.key(), entry.value(), entry.origin()));
            output.show(terminal, Map.of("settings", entries), table::toString);
        }
    }
}
