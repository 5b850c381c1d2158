package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.TopicLevel;
import java.util.regex.Pattern;

/** Which client ids a user may take, before any session holds them. An encoded name has no slash, so no two users' ids meet. */
enum ClientIds {
    ANY,
    /** An id with a slash belongs to the user that comes before it. */
    RESERVED,
    /** A user has no ids but those, and its name. */
    OWN;

    /** What the broker assigns. It cannot be guessed, and its client may come back with it. */
    private static final Pattern ASSIGNED = Pattern.compile("auto-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** The user is empty for an anonymous client. */
    boolean allow(String user, String clientId) {
        if (this == ANY || (this == RESERVED && clientId.indexOf('/') < 0)) {
            return true;
        }
        String name = user.isEmpty() ? "" : TopicLevel.encode(user);
        return clientId.equals(name)
                || clientId.startsWith(name + "/")
                || ASSIGNED.matcher(clientId).matches();
    }
}
