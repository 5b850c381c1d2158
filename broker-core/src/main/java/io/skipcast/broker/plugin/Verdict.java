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

    /** The credentials are not of this authenticator's kind. */
    record Abstain() implements Verdict {}
}
