package io.skipcast.server.cli;

import picocli.CommandLine.ExitCode;

/** An expected failure of a command. The message gives the cause and the remedy in one line. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int exitStatus;

    private Failure(int exitStatus, String message) {
        super(message);
        this.exitStatus = exitStatus;
    }

    Failure(String message) {
        this(ExitCode.SOFTWARE, message);
    }

    /** The arguments, or a file that they name, are wrong. */
    static Failure usage(String message) {
        return new Failure(ExitCode.USAGE, message);
    }

    int exitStatus() {
        return exitStatus;
    }
}
