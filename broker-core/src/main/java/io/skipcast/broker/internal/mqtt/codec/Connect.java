package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.Will;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CONNECT packet, in MQTT 5's terms whatever its version.
 *
 * @param maxPacketBytes the largest packet that the client takes, or {@link #ANY_SIZE}
 * @param wantsReasonStrings false if only CONNACK and DISCONNECT may carry one
 * @param password the Authentication Data if there is any, and otherwise the password
 */
public record Connect(
        Version version,
        String clientId,
        boolean cleanStart,
        int keepAliveSeconds,
        long sessionExpirySeconds,
        int receiveMaximum,
        int maxPacketBytes,
        int topicAliasMaximum,
        boolean wantsReasonStrings,
        @Nullable String authenticationMethod,
        List<UserProperty> userProperties,
        @Nullable Will will,
        @Nullable String user,
        byte @Nullable [] password) {
    public static final int ANY_SIZE = Integer.MAX_VALUE;
}
