package io.skipcast.broker;

/** The ports that a broker can open. */
public enum Port {
    MQTT,
    MQTT_TLS,
    WEBSOCKET,
    WEBSOCKET_TLS,
    /** Membership: what {@code cluster.join} names. */
    CLUSTER,
    /** Messages between brokers. */
    LINK
}
