package io.skipcast.broker.internal.security.auth;

import io.skipcast.node.stats.Denial;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a check of credentials found. */
sealed interface CheckResult {
    /**
     * The client is this user.
     *
     * @param withdrawn whether what it showed has ceased to count since
     * @param claim the rules that its token carries
     */
    record Proven(
            String user,
            long endsAtMillis,
            BooleanSupplier withdrawn,
            @Nullable AclClaim claim) implements CheckResult {
        static Proven until(String user, long endsAtMillis) {
            return new Proven(user, endsAtMillis, () -> false, null);
        }
    }

    static CheckResult unavailable(String cause) {
        return new Failed(Denial.UNAVAILABLE, cause);
    }

    /** Nothing here knows the client, though a plugin may. */
    record Unknown() implements CheckResult {}

    /** A token whose key is not among those held, which may be because the key is new. */
    record UnknownKey(String cause) implements CheckResult {}

    record Failed(Denial denial, String cause) implements CheckResult {}
}
