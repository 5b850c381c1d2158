package io.skipcast.broker.plugin;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An {@link Authenticator}'s answer. */
public sealed interface Verdict {
    static Verdict allow(String user) {
        return new Allow(user, null);
    }

    /** Lets the client in, and ends its connection at the given time, as when a token expires. */
    static Verdict allowUntil(String user, Instant expiry) {
        return new Allow(user, expiry);
    }

    static Verdict deny() {
        return new Deny();
    }

    /**
     * Says that the credentials cannot be checked now, as when a database is down. The client is told that the server is
     * unavailable, no other authenticator is asked, and it does not count as a failed login.
     */
    static Verdict tryLater() {
        return new TryLater();
    }

    /** Leaves the decision to the next authenticator. */
    static Verdict abstain() {
        return new Abstain();
    }

    /** The client is this user. */
    record Allow(String user, @Nullable Instant expiry) implements Verdict {
        public Allow {
            Objects.requireNonNull(user, "user");
        }
    }

    /** The client is refused. */
    record Deny() implements Verdict {}

    /** The client is refused for now. */
    record TryLater() implements Verdict {}

    /** The credentials are not of this authenticator's kind. */
    record Abstain() implements Verdict {}
}
