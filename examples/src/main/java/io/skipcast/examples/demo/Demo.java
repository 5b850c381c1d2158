package io.skipcast.examples.demo;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of {@code ./skipcast demo}. */
@Command(
        name = "skipcast demo",
        description = {
            "Runs three brokers and a real Kafka on loopback, with live scores, a scoreboard page and a crowd of subscribers. One topic "
                    + "grows past the placement threshold, and the leader is stopped midway.",
            "The exit status is 0 only if no subscriber lost a message."
        })
public final class Demo implements Callable<Integer> {
    private static final int MAX_SECONDS = 86_400;
    private static final int CLEAN_UP_SECONDS = 120;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "End after N seconds of traffic, or once the story is told if that takes longer. "
                    + "Without it, run until Ctrl-C.")
    private @Nullable Integer seconds;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    @Spec
    private @Nullable CommandSpec spec;

    public static void main(String[] args) {
        System.setProperty("logback.configurationFile", "io/skipcast/examples/demo/logback.xml");
        System.exit(new CommandLine(new Demo()).execute(args));
    }

    @Override
    public Integer call() {
        if (spec != null && seconds != null && (seconds < 1 || seconds > MAX_SECONDS)) {
            throw new ParameterException(
                    spec.commandLine(), "--seconds is from 1 to " + MAX_SECONDS + ", not " + seconds);
        }
        Pace pace = new Pace();
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            pace.stop();
            // After Ctrl-C, only halting can set the status.
            Runtime.getRuntime()
                    .halt(status.completeOnTimeout(1, CLEAN_UP_SECONDS, TimeUnit.SECONDS)
                            .join());
        }));
        try {
            Story story = new Story(Screen.ofProcess(), pace, seconds == null ? null : Duration.ofSeconds(seconds));
            status.complete(story.tell() ? 0 : 1);
        } catch (RuntimeException e) {
            System.err.println("The demo failed: " + e.getMessage() + " (SKIPCAST_LOG=info shows the brokers' log)");
        } finally {
            status.complete(1);
        }
        return status.join();
    }
}
