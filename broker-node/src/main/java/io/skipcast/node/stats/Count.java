package io.skipcast.node.stats;

/** What the broker counts. Each becomes a metric named after it, and needs a row in docs/monitoring.md. */
public enum Count {
    CONNECTIONS_OPENED("Client connections that were opened"),
    CONNECTIONS_CLOSED("Client connections that have ended"),
    MESSAGES_RECEIVED("Messages published on this broker, by clients or in process"),
    MESSAGES_DELIVERED("Messages sent to this broker's subscribers"),
    BYTES_RECEIVED("Bytes read from clients"),
    BYTES_SENT("Bytes written to clients"),
    MALFORMED_PACKETS("Connections ended for a packet that breaks the protocol"),
    HANDSHAKES_FAILED("Connections that failed in their handshake, such as that of TLS"),
    CONNECT_TIMEOUTS("Connections that were not signed in within limits.connect-timeout"),
    KEEP_ALIVE_TIMEOUTS("Connections ended because their client fell silent"),

    PUBLISHES_DENIED("Publishes and wills that their client had no right to send"),
    PUBLISHES_INTERCEPTED("Publishes that an interceptor stopped"),
    SUBSCRIPTIONS_DENIED("Subscriptions to a filter that their client may not use"),
    REFUSED_CONNECTION_LIMIT("Connections refused at limits.connections"),
    REFUSED_CONNECT_RATE("Connections refused at limits.connect-rate"),
    REFUSED_PUBLISH_RATE("Publishes refused at limits.publish-rate"),
    REFUSED_PACKET_SIZE("Packets refused at limits.max-packet"),
    REFUSED_PARTIAL_PACKETS("Connections ended at limits.partial-packets"),
    REFUSED_TOPIC_SIZE("Topics and filters refused at limits.topic-length or limits.topic-levels"),
    REFUSED_SUBSCRIPTIONS("Subscriptions refused at a limit of their client, their user or the broker"),
    REFUSED_ORIGIN("Requests from a page that websocket.origins does not allow"),
    REFUSED_UPGRADE("Requests that were not a valid upgrade to MQTT over WebSocket"),
    REFUSED_REQUESTS("Requests to the HTTP routes for clients that were refused"),
    REFUSED_AUTH_QUEUE("Logins refused at limits.auth-queue"),
    REFUSED_CONNACK_TIMEOUT("Connections refused at limits.connack-timeout"),
    REFUSED_SESSION_MEMORY("Subscriptions and persistent sessions refused at limits.session-memory"),
    REFUSED_WILLS("Connections refused at limits.wills"),
    REFUSED_RETAINED_BYTES("Retained messages refused at limits.retained"),
    REFUSED_STORED_BYTES("Retained messages and persistent sessions refused for lack of room to store them"),
    REFUSED_REPLAYS("Replays that were refused for any cause but a gap"),
    REFUSED_USER_CONNECTIONS("Connections refused at limits.per-user.connections"),
    REFUSED_USER_PUBLISH_RATE("Publishes refused at limits.per-user.publish-rate"),
    REFUSED_USER_SUBSCRIPTIONS("Subscriptions and persistent sessions refused at limits.per-user.subscriptions"),
    REFUSED_USER_STORED("Retained messages and wills refused at limits.per-user.stored"),
    LOGINS_DELAYED("Logins slowed down because their address passed limits.login-failures"),
    TOKENS_RENEWED("Tokens renewed on an open connection"),
    RENEWALS_DENIED("Renewals of a token that were refused"),
    AUTH_RELOADS("Times that changed passwords, access rules or token keys were loaded"),
    AUTH_RELOADS_FAILED(
            "Times that a changed password, ACL or key file could not be loaded, so that its old content stayed in force"),
    SLOW_CLIENTS_DISCONNECTED("Clients disconnected because they did not keep up with their messages"),
    READS_PAUSED("Times that the broker stopped reading from publishers, to push them back"),
    LINK_BYTES_SENT("Bytes sent to other brokers"),
    LINK_MESSAGES_SENT("Published messages sent to other brokers"),
    LINK_MESSAGES_RECEIVED("Published messages received from other brokers"),
    LINK_MESSAGES_RESENT("Published messages sent again to a broker that was late to acknowledge them"),
    LINK_FRAMES_DROPPED_DOWN("Frames not sent because the link to their broker was down"),
    LINK_FRAMES_DROPPED_FULL("Frames not sent because the link to their broker was full"),
    LINK_FRAMES_DROPPED_TOO_LARGE("Frames not sent because they were too large for a link"),
    ROUTE_LOOKUPS("Topics whose route was looked up in the Skip Graph"),
    ROUTE_CACHE_HITS("Publishes whose route was in the cache"),
    VIEW_CHANGES("Views of the cluster that this broker has installed"),
    PLANS_MADE("Placement plans that this broker made as the leader"),
    CLIENTS_REDIRECTED("Clients sent to another broker as they connected"),
    CLIENTS_MOVED("Connected clients told to move to another broker"),
    MOVES_FAILED("Moves of a client that did not come about"),
    SESSIONS_MOVED_IN("Sessions fetched from another broker for a client that connected here"),
    SESSIONS_SPREAD("Offline sessions moved to even out the brokers"),
    SESSIONS_ADOPTED("Persistent sessions loaded from a shard that this broker took over"),
    SESSIONS_OVERFLOWED("Sessions ended by an end-session rule of queues.overflow"),
    SESSIONS_EXPIRED("Sessions that ended because their client stayed away"),
    REPLAYS_STARTED("Times that a subscription began to catch up from a history"),
    REPLAYS_FINISHED("Times that a subscription stopped catching up, because it was live or had ended"),
    REPLAY_GAPS("Subscriptions told that their history can no longer be served whole"),
    MESSAGES_REPLAYED("Messages delivered from a history"),
    SUBSCRIBERS_FELL_BEHIND("Times that a slow subscriber with a cursor went from live messages back to the history"),
    MESSAGES_FILTERED("Deliveries left out because they did not match a subscription's where"),
    MESSAGES_CONFLATED("Messages replaced by a newer one under a subscription's max-rate"),
    MESSAGES_UNPACED("Messages sent without regard to max-rate, for lack of room to hold them"),
    PAYLOADS_PARSED("Payloads parsed for the JSON fields of a where"),
    PAYLOADS_NOT_JSON("Payloads that a where needed fields of, and that were not JSON"),
    PAYLOADS_TOO_LARGE_TO_PARSE("Payloads that a where needed fields of, and that were over 1 MiB"),
    WILLS_PUBLISHED("Wills that were published"),
    PUBLISHES_REFUSED("Publishes that the broker, its storage or a sink could not take"),
    SHARED_MESSAGES_RETURNED("Messages of a shared subscription that were offered to another member"),
    FILES_MENDED("Damaged files that were mended from their other copy"),
    STATE_LOSSES("Times that the cluster went on without stored state, of which no broker had a whole copy");

    private final String help;

    Count(String help) {
        this.help = help;
    }

    public String help() {
        return help;
    }
}
