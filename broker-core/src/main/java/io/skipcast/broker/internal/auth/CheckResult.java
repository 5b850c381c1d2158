package io.skipcast.broker.internal.auth;

import java.util.function.BooleanSupplier;

/** What a check of credentials found. */
sealed interface CheckResult {
    /**
     * The client is this user.
     *
     * @param withdrawn whether what it showed has ceased to count since
     */
    record Proven(String user, long endsAtMillis, BooleanSupplier withdrawn) implements CheckResult {
        static Proven until(String user, long endsAtMillis) {
            return new Proven(user, endsAtMillis, () -> false);
        }
    }

    enum Missing implements CheckResult {
        /** Nothing here knows the client, though a plugin may. */
        UNKNOWN,
        WRONG,
        /** The check could not be made now. */
        UNAVAILABLE
    }
}
