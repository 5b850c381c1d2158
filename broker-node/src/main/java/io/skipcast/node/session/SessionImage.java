package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;
import java.util.Optional;

/**
 * A stored session in a backup, less its messages.
 *
 * @param offlineSinceMillis 0 if its client was connected
 */
public record SessionImage(
        String clientId, String user, long expirySeconds, long offlineSinceMillis, List<Subscription> subscriptions) {
    /** @param retainedAfter the topic after which its retained messages are still to be sent, if any are */
    public record Subscription(SubscribeOptions options, Optional<String> retainedAfter) {}

    static SessionImage of(Backlog backlog) {
        Entries.SessionEntry session = backlog.session();
        return new SessionImage(
                session.clientId(),
                session.user(),
                session.expirySeconds(),
                session.offlineSinceMillis(),
                backlog.openSpans().stream()
                        .map(span -> new Subscription(span.options(), Optional.ofNullable(span.retainedAfter())))
                        .toList());
    }

    /** About what it takes on a link. */
    public long weight() {
        return clientId.length()
                + user.length()
                + subscriptions.stream()
                        .mapToLong(subscription -> SessionDetail.weight(subscription.options))
                        .sum();
    }

    boolean expired(long nowMillis) {
        return offlineSinceMillis != 0
                && expirySeconds != ConnectRequest.NEVER_EXPIRES
                && nowMillis >= offlineSinceMillis + 1_000 * expirySeconds;
    }
}
