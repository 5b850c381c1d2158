package io.skipcast.node.session;

import io.skipcast.node.model.SubscribeOptions;
import java.util.List;
import java.util.Map;

/**
 * A session, as an operator finds it from any broker.
 *
 * @param offlineSinceMillis 0 while its client is connected
 * @param filters its first subscriptions, which need not be all
 * @param dropped what its present connection has dropped, by reason
 */
public record SessionDetail(
        ClientInfo client,
        String broker,
        long expirySeconds,
        long offlineSinceMillis,
        List<SubscribeOptions> filters,
        Map<String, Long> dropped) {
    private static final int FIXED_BYTES = 100;

    /** About what it takes on a link. */
    public long weight() {
        return FIXED_BYTES
                + client.clientId().length()
                + client.user().length()
                + filters.stream().mapToLong(SessionDetail::weight).sum();
    }

    static long weight(SubscribeOptions subscription) {
        return FIXED_BYTES
                + subscription.filter().toString().length()
                + subscription.query().length();
    }
}
