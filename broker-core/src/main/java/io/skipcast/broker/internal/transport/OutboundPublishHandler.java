package io.skipcast.broker.internal.transport;

import io.skipcast.broker.internal.gate.Permissions;
import io.skipcast.broker.internal.mqtt.Connect;
import io.skipcast.broker.internal.mqtt.PacketType;
import io.skipcast.broker.internal.mqtt.PublishEncoder;
import io.skipcast.broker.internal.mqtt.Reason;
import io.skipcast.broker.internal.mqtt.Version;
import io.skipcast.broker.internal.mqtt.Violation;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Drop;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages on their way to one client. A message goes straight out unless the socket or the client's window is
 * full, or others are waiting already.
 */
final class OutboundPublishHandler {
    private static final int NO_PACKET_ID = 0;

    private final ClientConnection connection;
    private final PacketSender sender;
    private final boolean mqtt5;
    private final int window;
    private final int maxPacketBytes;
    private final int aliasMaximum;
    private final Permissions permissions;
    private boolean restricted;
    private @Nullable String lastReadableTopic;
    private boolean stored;
    private boolean closed;
    private @Nullable InFlight inFlight;
    private @Nullable OutboundQueue waiting;
    private @Nullable Map<String, Integer> aliases;

    OutboundPublishHandler(ClientConnection connection, Connect packet, Permissions permissions) {
        TransportOptions options = connection.services().options();
        this.connection = connection;
        this.sender = connection.sender();
        this.mqtt5 = packet.version() == Version.MQTT_5;
        this.window = Math.min(packet.receiveMaximum(), options.maxInFlight());
        this.maxPacketBytes = packet.maxPacketBytes();
        this.aliasMaximum = Math.min(packet.topicAliasMaximum(), options.topicAliasMaximum());
        this.permissions = permissions;
        this.restricted = permissions.restrictsReceiving();
    }

    void sessionIsStored(boolean isStored) {
        stored = isStored;
    }

    void permissionsChanged() {
        restricted = permissions.restrictsReceiving();
        lastReadableTopic = null;
    }

    void deliver(InternalMessage message, DeliveryOptions grant) {
        try {
            if (closed) {
                count(endedReason());
            } else if (deliverable(message, grant)) {
                sendOrQueue(message, grant);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            connection.closer().failed(e);
        }
    }

    /** A negative packet id marks a duplicate. */
    void deliverStored(InternalMessage message, DeliveryOptions grant, int signedPacketId) {
        if (closed) {
            return;
        }
        try {
            if (!deliverable(message, grant)) {
                connection.core().storedCompleted(Math.abs(signedPacketId));
            } else if (waiting == null && sender.writable()) {
                send(message, grant, signedPacketId);
            } else {
                waiting().addStored(message, grant, signedPacketId);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            connection.closer().failed(e);
        }
    }

    /** Hears PUBACK, PUBREC or PUBCOMP. One for a packet id that is not in use changes nothing. */
    void acknowledged(int type, int packetId, boolean failed) {
        boolean needsRelease = type == PacketType.PUBREC && !failed;
        if (stored) {
            storedAcknowledged(packetId, needsRelease);
        } else if (inFlight == null || inFlight.awaited(packetId) == InFlight.NOTHING) {
            if (needsRelease) {
                connection.refuse(PacketType.PUBREL, packetId, Reason.PACKET_IDENTIFIER_NOT_FOUND, "no such message");
            }
        } else if (type != inFlight.awaited(packetId)
                && !(needsRelease && inFlight.awaited(packetId) == PacketType.PUBCOMP)) {
            throw Violation.protocolError("an acknowledgement is of the wrong kind for its packet id");
        } else if (needsRelease) {
            inFlight.released(packetId);
            sender.ack(PacketType.PUBREL, packetId);
        } else {
            inFlight.free(packetId);
            drain();
        }
    }

    /** Sends what waits, for as long as there is room. */
    void drain() {
        while (waiting != null && sender.writable()) {
            OutboundQueue.Entry next = waiting.peek();
            if (next == null) {
                waiting = null;
            } else if (next.signedPacketId != NO_PACKET_ID) {
                waiting.remove(next);
                send(next.message, next.grant, next.signedPacketId);
            } else if (hasRoom(next.message, next.grant)) {
                waiting.remove(next);
                send(next.message, next.grant);
            } else {
                return;
            }
        }
    }

    @Nullable
    OutboundQueue backlog() {
        return waiting;
    }

    void close() {
        closed = true;
        if (waiting != null) {
            waiting.dropAll(endedReason());
            waiting = null;
        }
    }

    private void storedAcknowledged(int packetId, boolean needsRelease) {
        if (waiting != null && waiting.holdsStored(packetId)) {
            // It has not been sent. Believing the client would let one that never reads be handed ever more.
            return;
        }
        if (needsRelease) {
            connection.core().storedReceived(packetId);
        } else {
            connection.core().storedCompleted(packetId);
        }
    }

    private boolean deliverable(InternalMessage message, DeliveryOptions grant) {
        if (restricted && !message.topic().equals(lastReadableTopic)) {
            if (!permissions.mayReceive(message.topic())) {
                count(Drop.NOT_AUTHORIZED);
                return false;
            }
            lastReadableTopic = message.topic();
        }
        if (!fits(message, grant, 0)) {
            count(Drop.TOO_LARGE_FOR_CLIENT);
            return false;
        }
        return true;
    }

    private boolean fits(InternalMessage message, DeliveryOptions grant, int extraBytes) {
        return maxPacketBytes == Connect.ANY_SIZE
                || PublishEncoder.packetBytes(message, grant) + extraBytes <= maxPacketBytes;
    }

    private boolean hasRoom(InternalMessage message, DeliveryOptions grant) {
        return sender.writable() && (inFlight == null || inFlight.size() < window || grant.qos(message) == 0);
    }

    private void sendOrQueue(InternalMessage message, DeliveryOptions grant) {
        if (waiting != null || !hasRoom(message, grant)) {
            if (!waiting().offer(message, grant)) {
                connection.closer().closeAsSlow("too many messages wait for the client");
            }
        } else if (message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES
                && message.expired(System.currentTimeMillis())) {
            count(Drop.EXPIRED);
        } else {
            send(message, grant);
        }
    }

    private OutboundQueue waiting() {
        if (waiting == null) {
            waiting = new OutboundQueue(connection.services().queues());
        }
        return waiting;
    }

    private void send(InternalMessage message, DeliveryOptions grant) {
        int qos = grant.qos(message);
        int packetId = NO_PACKET_ID;
        if (qos > 0) {
            if (inFlight == null) {
                inFlight = new InFlight();
            }
            packetId = inFlight.take(qos);
        }
        send(message, grant, packetId);
    }

    private void send(InternalMessage message, DeliveryOptions grant, int signedPacketId) {
        int alias = aliasMaximum == 0 ? PublishEncoder.NO_ALIAS : alias(message, grant);
        sender.publish(mqtt5, message, grant, Math.abs(signedPacketId), signedPacketId < 0, alias);
    }

    /** The first topics that a client is sent keep its aliases. */
    private int alias(InternalMessage message, DeliveryOptions grant) {
        if (!fits(message, grant, PublishEncoder.MAX_ALIAS_BYTES)) {
            return PublishEncoder.NO_ALIAS;
        }
        if (aliases == null) {
            aliases = new HashMap<>();
        }
        Integer known = aliases.get(message.topic());
        if (known != null) {
            return known;
        }
        if (aliases.size() == aliasMaximum) {
            return PublishEncoder.NO_ALIAS;
        }
        aliases.put(message.topic(), aliases.size() + 1);
        return -aliases.size();
    }

    private Drop endedReason() {
        return stored ? Drop.OFFLINE_AT_QOS_0 : Drop.SESSION_ENDED;
    }

    private void count(Drop reason) {
        connection.services().stats().add(reason, 1);
    }
}
