package io.skipcast.server.cli;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.ConfigException;
import io.skipcast.broker.internal.standalone.BrokerFiles;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root of the command line. A new command extends {@link Subcommand}, and takes one line in the list below. */
@Command(
        name = "skipcast",
        description = "A clustered MQTT broker.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "",
            "In a checkout, ./skipcast also has 'demo' and 'benchmark NAME'.",
            "Exit status: 0 on success, 1 on failure, 2 on bad usage or configuration."
        },
        subcommands = {
            ServeCommand.class,
            PublishCommand.class,
            SubscribeCommand.class,
            StatusCommand.class,
            TopicsCommand.class,
            ClientsCommand.class,
            SessionsCommand.class,
            FollowCommand.class,
            RetainedCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            DrainCommand.class,
            DeclareGoneCommand.class,
            ConfigCommand.class,
            PasswdCommand.class,
            SalvageCommand.class,
            PlanCommand.class,
            BenchCommand.class,
            CompletionCommand.class,
        })
public final class Skipcast implements Callable<Integer> {
    private final Terminal terminal;

    // Not -h, which is the host of pub and sub.
    @Option(names = "--help", usageHelp = true, scope = ScopeType.INHERIT, description = "Show this help.")
    private boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    private boolean version;

    Skipcast(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Runs a command to its end, and returns the exit status. */
    public static int run(Terminal terminal, String... arguments) {
        CommandLine line = new CommandLine(new Skipcast(terminal));
        if (Stream.of(arguments).anyMatch(argument -> argument.contains("\ufffd"))) {
            terminal.err().println("skipcast: an argument is not text in this locale's encoding; set LC_ALL=C.UTF-8");
            return ExitCode.USAGE;
        }

        line.getCommandSpec().version("skipcast " + version());
        return line.setOut(new PrintWriter(terminal.out(), true, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, StandardCharsets.UTF_8))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setAllowOptionsAsOptionParameters(true)
                .setAllowSubcommandsAsOptionParameters(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(28)
                .registerConverter(Duration.class, Skipcast::duration)
                .setParameterExceptionHandler((e, given) -> badUsage(e))
                .setExecutionExceptionHandler((e, command, parsed) -> failed(e, command))
                .execute(arguments);
    }

    @Override
    public Integer call() {
        new CommandLine(this).usage(terminal.err());
        return ExitCode.USAGE;
    }

    Terminal terminal() {
        return terminal;
    }

    private static String version() {
        return Objects.requireNonNullElse(Skipcast.class.getPackage().getImplementationVersion(), "(not packaged)");
    }

    private static Duration duration(String text) {
        try {
            return BrokerFiles.parseDuration(text.strip());
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException("expected " + e.getMessage() + ", not '" + text + "'");
        }
    }

    private static int badUsage(ParameterException e) {
        CommandLine command = e.getCommandLine();
        String remedy = e instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getSuggestions().isEmpty()
                ? "did you mean " + unmatched.getSuggestions().get(0) + "?"
                : "see '" + command.getCommandSpec().qualifiedName() + " --help'";
        return report(
                command, String.valueOf(e.getMessage()).replaceFirst("^Error: ", "") + "; " + remedy, ExitCode.USAGE);
    }

    /** Anything unexpected is thrown on, for its stack trace. */
    private static int failed(Exception e, CommandLine command) throws Exception {
        if (e instanceof Failure failure) {
            return report(command, e.getMessage(), failure.exitStatus());
        }
        if (e instanceof BrokerException) {
            return report(command, e.getMessage(), e instanceof ConfigException ? ExitCode.USAGE : ExitCode.SOFTWARE);
        }
        throw e;
    }

    private static int report(CommandLine command, @Nullable String message, int exitStatus) {
        command.getErr().println("skipcast: " + Terminal.printable(String.valueOf(message)));
        return exitStatus;
    }
}
