package io.skipcast.client;

import com.hivemq.client.mqtt.datatypes.MqttQos;

/** How hard a message is delivered. */
public enum Qos {
    /** QoS 0: may be lost when a connection ends, a move included. */
    AT_MOST_ONCE,
    /** QoS 1: may be repeated after a failure. */
    AT_LEAST_ONCE,
    /** QoS 2. */
    EXACTLY_ONCE;

    private static final Qos[] OURS = values();
    private static final MqttQos[] THEIRS = MqttQos.values();

    static Qos of(MqttQos qos) {
        return OURS[qos.getCode()];
    }

    MqttQos mqtt() {
        return THEIRS[ordinal()];
    }
}
