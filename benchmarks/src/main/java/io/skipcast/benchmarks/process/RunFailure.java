package io.skipcast.benchmarks.process;

/** Why a run could not go on, in one line. */
public final class RunFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RunFailure(String message) {
        super(message);
    }
}
