package io.skipcast.benchmarks;

import io.skipcast.benchmarks.kafka.KafkaToSocket;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs one benchmark, by name. */
@Command(name = "skipcast benchmark", mixinStandardHelpOptions = true, subcommands = KafkaToSocket.class)
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmarks()).execute(arguments));
    }
}
