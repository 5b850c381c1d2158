package io.skipcast.broker.internal.mqtt.codec;

/** The MQTT 5 reason codes that the broker sends. */
public enum Reason {
    SUCCESS(0x00),
    NO_SUBSCRIPTION_EXISTED(0x11),
    UNSPECIFIED_ERROR(0x80),
    MALFORMED_PACKET(0x81),
    PROTOCOL_ERROR(0x82),
    IMPLEMENTATION_SPECIFIC_ERROR(0x83),
    UNSUPPORTED_PROTOCOL_VERSION(0x84),
    CLIENT_IDENTIFIER_NOT_VALID(0x85),
    BAD_USER_NAME_OR_PASSWORD(0x86),
    NOT_AUTHORIZED(0x87),
    SERVER_UNAVAILABLE(0x88),
    SERVER_BUSY(0x89),
    SERVER_SHUTTING_DOWN(0x8B),
    BAD_AUTHENTICATION_METHOD(0x8C),
    KEEP_ALIVE_TIMEOUT(0x8D),
    SESSION_TAKEN_OVER(0x8E),
    TOPIC_FILTER_INVALID(0x8F),
    TOPIC_NAME_INVALID(0x90),
    PACKET_IDENTIFIER_NOT_FOUND(0x92),

    TOPIC_ALIAS_INVALID(0x94),
    PACKET_TOO_LARGE(0x95),
    MESSAGE_RATE_TOO_HIGH(0x96),
    QUOTA_EXCEEDED(0x97),
    ADMINISTRATIVE_ACTION(0x98),
    USE_ANOTHER_SERVER(0x9C),
    CONNECTION_RATE_EXCEEDED(0x9F),
    MAXIMUM_CONNECT_TIME(0xA0);

    /** Codes from this one up are failures. */
    public static final int FIRST_FAILURE = 0x80;

    static final int NO_RETURN_CODE = -1;

    private final int code;

    Reason(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    /** Whether it says that a packet was against the protocol, and not just over a limit. */
    public boolean breaksProtocol() {
        return switch (this) {
            case MALFORMED_PACKET, PROTOCOL_ERROR, TOPIC_FILTER_INVALID, TOPIC_NAME_INVALID, TOPIC_ALIAS_INVALID ->
                true;
            default -> false;
        };
    }

    /** The nearest reason that CONNACK may carry. */
    Reason inConnack() {
        return switch (this) {
            case SERVER_SHUTTING_DOWN, SESSION_TAKEN_OVER, ADMINISTRATIVE_ACTION -> SERVER_UNAVAILABLE;
            case MAXIMUM_CONNECT_TIME -> NOT_AUTHORIZED;
            default -> this;
        };
    }

    /** The nearest reason that DISCONNECT may carry. */
    Reason inDisconnect() {
        return this == SERVER_UNAVAILABLE ? SERVER_BUSY : this;
    }

    /** The nearest CONNACK return code of MQTT 3, which has none for a broken packet. */
    int returnCode() {
        return switch (this) {
            case SUCCESS -> 0;
            case UNSUPPORTED_PROTOCOL_VERSION -> 1;
            case CLIENT_IDENTIFIER_NOT_VALID -> 2;
            case BAD_USER_NAME_OR_PASSWORD -> 4;
            case NOT_AUTHORIZED -> 5;
            case MALFORMED_PACKET, PROTOCOL_ERROR, TOPIC_NAME_INVALID, PACKET_TOO_LARGE -> NO_RETURN_CODE;
            default -> 3;
        };
    }
}
