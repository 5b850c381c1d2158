package io.skipcast.broker.internal.security.gate;

import io.skipcast.node.stats.Denial;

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

    /** The cause is for the operator's log. The client is not told it. */
    record Refused(Denial denial, String cause) implements Admission {
        public static final Refused STARTING = new Refused(Denial.UNAVAILABLE, "the broker is starting");

        /** What the client is told of a temporary denial. */
        public String whyNotNow() {
            return equals(STARTING) ? cause : "the credentials could not be checked";
        }
    }
}
