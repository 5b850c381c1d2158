package io.skipcast.broker.internal.gate;

/** A {@link Gatekeeper}'s answer. */
public sealed interface Admission {
    long NO_END = Long.MAX_VALUE;

    /**
     * Lets the client in.
     *
     * @param user the authenticated user, or empty
     * @param endsAtMillis the wall-clock time at which the connection must end, or {@link #NO_END}
     */
    record Granted(String user, long endsAtMillis, Permissions permissions, ConnectionHooks hooks)
            implements Admission {}

    enum Refused implements Admission {
        BAD_CREDENTIALS,
        NOT_AUTHORIZED,
        /** The check could not be made now, and the client may try again. */
        UNAVAILABLE
    }
}
