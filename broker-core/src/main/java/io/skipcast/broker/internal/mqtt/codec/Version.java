package io.skipcast.broker.internal.mqtt.codec;

/** The versions of MQTT. */
public enum Version {
    MQTT_3_1("MQIsdp", 3),
    MQTT_3_1_1("MQTT", 4),
    MQTT_5("MQTT", 5);

    private final String protocolName;
    private final int level;

    Version(String protocolName, int level) {
        this.protocolName = protocolName;
        this.level = level;
    }

    static Version of(String protocolName, int level) {
        boolean mqtt = false;
        for (Version version : values()) {
            if (version.protocolName.equals(protocolName)) {
                mqtt = true;
                if (version.level == level) {
                    return version;
                }
            }
        }
        throw mqtt
                ? new Violation(Reason.UNSUPPORTED_PROTOCOL_VERSION, "protocol level " + level + " is not supported")
                : Violation.malformed("the protocol is not MQTT");
    }

    public String protocolName() {
        return protocolName;
    }

    public int level() {
        return level;
    }
}
