package io.skipcast.client;

import java.util.Objects;

/** A user name with its password or token. */
public record Credentials(String user, String password) {
    public Credentials {
        Objects.requireNonNull(user, "user");
        Objects.requireNonNull(password, "password");
    }

    @Override
    public String toString() {
        return "Credentials[" + user + "]";
    }
}
