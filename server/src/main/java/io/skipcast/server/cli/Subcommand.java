package io.skipcast.server.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that succeeds unless it throws. A {@link Failure} or {@link BrokerException} is shown as one line. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    abstract void run(Terminal terminal) throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        run(((Skipcast) spec.root().userObject()).terminal());
        return ExitCode.OK;
    }
}
