package io.skipcast.server.bench;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The bytes of MQTT, or of another broker's protocol. One instance serves all connections. */
public interface Protocol {
    /** Stands for a filter that matches all of a load's topics. */
    int ALL_TOPICS = Layout.ALL_TOPICS;

    @FunctionalInterface
    interface Factory {
        Protocol create(Names names, int payloadBytes) throws IOException;
    }

    /** What the broker says. */
    interface Listener {
        void connected(int receiveMaximum);

        /** For a protocol that confirms the connection, and then each batch of subscriptions, in one and the same way. */
        void ponged();

        default void subscribed() {}

        default void acknowledged() {}

        default void message(ByteBuffer in, int payload, int length) {}
    }

    void connect(ByteBuffer out, String clientId, boolean persistent);

    /** The number is from 0, and differs for each of a client's filters. */
    void subscribe(ByteBuffer out, int topic, int number);

    /** Ends a batch of subscriptions, and returns how many confirmations it will get. */
    int endSubscriptions(ByteBuffer out, int count);

    /** What a publisher says once it is connected, given the first of its topics. */
    default void advertise(ByteBuffer out, int topic) {}

    /** Writes all that comes before the payload. The number counts a client's messages from 0. */
    void beginPublish(ByteBuffer out, int topic, long number);

    default void endPublish(ByteBuffer out) {}

    default void disconnect(ByteBuffer out) {}

    /** Takes every whole packet from {@code in}, and writes the answers to {@code out}. */
    void decode(ByteBuffer in, ByteBuffer out, Listener listener) throws IOException;
}
