package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.ConnectionQueue;
import io.skipcast.node.client.NumberedRun;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.queue.MessageQueue;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages on their way to one client. A message goes straight out unless the socket or the client's window is
 * full, or others are waiting already.
 */
final class OutboundPublishHandler {
    private static final int NO_PACKET_ID = 0;

    /** Unacknowledged messages of shared subscriptions are kept for the next member, so they have a window in bytes too. */
    private static final long SHARED_WINDOW_BYTES = 1 << 20;

    private final ClientConnection connection;
    private final PacketSender sender;
    private final @Nullable StreamFormat streamFormat;
    private final boolean mqtt5;
    private final int window;
    private final int maxPacketBytes;
    private final int aliasMaximum;
    private final Permissions permissions;
    private boolean restricted;
    /** Whether what waits may have been let in under earlier rights. */
    private boolean rightsChanged;

    private @Nullable String lastReadableTopic;
    private boolean stored;
    private boolean closed;
    private @Nullable InFlight inFlight;
    private @Nullable OutboundQueue waiting;

    private @Nullable Deque<DrainReport> drainReports;

    private @Nullable Map<String, Integer> aliases;

    /** By the ordinal of the reason, from the first drop on. */
    private long @Nullable [] drops;

    private volatile ConnectionQueue reported = ConnectionQueue.EMPTY;

    /** {@code arrivals} is how many messages had been queued when it was asked for. */
    private record DrainReport(long arrivals, Runnable report) {}

    OutboundPublishHandler(ClientConnection connection, Connect packet, Permissions permissions) {
        TransportOptions options = connection.services().options();
        this.connection = connection;
        this.sender = connection.sender();
        this.streamFormat = connection.streamFormat();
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

    boolean isStored() {
        return stored;
    }

    int maxPacketBytes() {
        return maxPacketBytes;
    }

    /** For any thread. */
    boolean mayReceive(String topic) {
        return !permissions.restrictsReceiving() || permissions.mayReceive(topic);
    }

    /** For any thread. */
    ConnectionQueue reported() {
        return reported;
    }

    /** Brings {@link #reported} up to date. */
    void report() {
        if (waiting == null && drops == null && reported.messages() == 0) {
            return;
        }
        Map<String, Long> dropped = new TreeMap<>();
        for (Drop reason : Drop.values()) {
            if (drops != null && drops[reason.ordinal()] > 0) {
                dropped.put(reason.name().toLowerCase(Locale.ROOT), drops[reason.ordinal()]);
            }
        }
        reported = waiting == null ? new ConnectionQueue(0, 0, dropped) : waiting.report(dropped);
    }

    void permissionsChanged() {
        restricted = permissions.restrictsReceiving();
        lastReadableTopic = null;
        rightsChanged = waiting != null;
    }

    void deliver(InternalMessage message, DeliveryOptions delivery) {
        try {
            if (closed) {
                if (!isRecoverable(message, delivery)) {
                    count(message, endedReason());
                }
            } else if (!skips(message, delivery, NO_PACKET_ID)) {
                sendOrQueue(message, delivery);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            connection.closer().failed(e);
        }
    }

    /** For what the broker tells the client about its own subscriptions, which needs no right to read. */
    void deliverOwn(InternalMessage message, DeliveryOptions delivery) {
        if (fits(message, delivery, 0)) {
            sendOrQueue(message, delivery);
        }
    }

    /** Takes back the waiting messages of a subscription with a cursor. */
    void withdraw(Predicate<MessageQueue.Item> test) {
        if (waiting != null) {
            waiting.withdraw(test);
            drain();
        }
    }

    /** A negative packet id marks a duplicate. */
    void deliverStored(InternalMessage message, DeliveryOptions delivery, int signedPacketId) {
        if (closed) {
            return;
        }
        try {
            if (skips(message, delivery, signedPacketId)) {
                return;
            }
            if (waiting == null && sender.writable() && inFlight().takeStored(signedPacketId, window)) {
                send(message, delivery, signedPacketId);
            } else {
                waiting().addStored(message, delivery, signedPacketId);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            connection.closer().failed(e);
        }
    }

    void deliverRun(NumberedRun run, DeliveryOptions delivery) {
        for (int i = run.from(); i < run.to(); i++) {
            sender.placeInRun(i);
            deliverStored(run.messages().get(i), delivery, run.packetId(i));
        }
        sender.placeInRun(0);
    }

    /** Hears PUBACK, PUBREC or PUBCOMP. One for a packet id that is not in use changes nothing. */
    void acknowledged(int type, int packetId, boolean failed) {
        boolean needsRelease = type == PacketType.PUBREC && !failed;
        if (stored && inFlight().awaited(packetId) == InFlight.NOTHING) {
            storedAcknowledged(type, packetId, failed);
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
        sendWaiting();
        while (drainReports != null
                && !drainReports.isEmpty()
                && sender.writable()
                && (waiting == null || waiting.hasPassed(drainReports.getFirst().arrivals))) {
            drainReports.removeFirst().report.run();
        }
    }

    void reportWhenDrained() {
        whenDrained(connection.node()::drained);
    }

    /** Runs once all that was delivered so far has gone to the socket. */
    void whenDrained(Runnable report) {
        if (drainReports == null) {
            drainReports = new ArrayDeque<>(2);
        }
        drainReports.add(new DrainReport(waiting == null ? 0 : waiting.arrivals(), report));
        if (!closed) {
            drain();
        }
    }

    private void sendWaiting() {
        while (waiting != null && sender.writable()) {
            OutboundQueue.Entry next = waiting.peek();
            if (next == null) {
                waiting = null;
            } else if (rightsChanged
                    && !isOwn(next.message)
                    && skips(next.message, next.options, next.signedPacketId)) {
                waiting.remove(next);
            } else if (next.signedPacketId != NO_PACKET_ID) {
                if (!inFlight().takeStored(next.signedPacketId, window)) {
                    return;
                }
                waiting.remove(next);
                send(next.message, next.options, next.signedPacketId);
            } else if (hasRoom(next.message, next.options)) {
                waiting.remove(next);
                send(next.message, next.options);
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
        if (inFlight != null) {
            inFlight.shared().forEach(item -> returnIfShared(item.message, item.options));
        }
        if (waiting != null) {
            waiting.dropAll(endedReason(), this::isRecoverable);
            waiting = null;
        }
    }

    /** Whether the client, or another in its place, can still get a message that this connection never sends. */
    private boolean isRecoverable(InternalMessage message, DeliveryOptions delivery) {
        return returnIfShared(message, delivery) || message.isCoveredByCursors();
    }

    private boolean returnIfShared(InternalMessage message, DeliveryOptions delivery) {
        boolean owed = delivery.shared() && delivery.qos(message) > 0;
        if (owed) {
            connection.node().returnShared(message, delivery);
        }
        return owed;
    }

    private void storedAcknowledged(int type, int packetId, boolean failed) {
        if (waiting != null && waiting.holdsStored(packetId)) {
            // It has not been sent. Believing the client would let one that never reads be handed ever more.
            return;
        }
        connection
                .node()
                .storedAcknowledged(
                        switch (type) {
                            case PacketType.PUBACK -> AckKind.PUBACK;
                            case PacketType.PUBREC -> failed ? AckKind.REFUSED : AckKind.PUBREC;
                            default -> AckKind.PUBCOMP;
                        },
                        packetId);
        if (type != PacketType.PUBREC || failed) {
            inFlight().freeStored(packetId);
            drain();
        }
    }

    private static boolean isOwn(InternalMessage message) {
        return message.topic().startsWith("$skipcast/");
    }

    /** Disposes of a message that the client may not read or cannot take. False if it is to be sent. */
    private boolean skips(InternalMessage message, DeliveryOptions delivery, int signedPacketId) {
        boolean readable = readable(message.topic());
        if (readable && (fits(message, delivery, 0) || message.isCoveredByCursors())) {
            return false;
        }
        int qos = delivery.qos(message);
        // One that was sent at QoS 2 must go to no other member.
        boolean returns = !readable && delivery.shared() && (qos == 1 || (qos == 2 && signedPacketId >= 0));
        if (!returns) {
            count(message, readable ? Drop.TOO_LARGE_FOR_CLIENT : Drop.NOT_AUTHORIZED);
            if (signedPacketId != NO_PACKET_ID) {
                connection.node().storedAcknowledged(AckKind.SKIPPED, Math.abs(signedPacketId));
            }
        } else if (signedPacketId == NO_PACKET_ID) {
            connection.node().returnShared(message, delivery);
        } else {
            connection.node().returnStored(message, delivery, Math.abs(signedPacketId));
        }
        return true;
    }

    private boolean readable(String topic) {
        if (restricted && !topic.equals(lastReadableTopic)) {
            if (!permissions.mayReceive(topic)) {
                return false;
            }
            lastReadableTopic = topic;
        }
        return true;
    }

    private boolean fits(InternalMessage message, DeliveryOptions delivery, int extraBytes) {
        return maxPacketBytes == Connect.ANY_SIZE
                || PublishEncoder.packetBytes(message, delivery) + extraBytes <= maxPacketBytes;
    }

    private boolean hasRoom(InternalMessage message, DeliveryOptions delivery) {
        return sender.writable()
                && (inFlight == null
                        || (inFlight.size() < window && inFlight.sharedBytes() < SHARED_WINDOW_BYTES)
                        || delivery.qos(message) == 0);
    }

    private void sendOrQueue(InternalMessage message, DeliveryOptions delivery) {
        if (waiting != null || !hasRoom(message, delivery)) {
            if (!waiting().offer(message, delivery)) {
                connection.closer().closeAsSlow("too many messages wait for the client (limits.client-queue)");
                returnIfShared(message, delivery);
            }
        } else if (message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES
                && message.expired(System.currentTimeMillis())) {
            count(message, Drop.EXPIRED);
        } else {
            send(message, delivery);
        }
    }

    private InFlight inFlight() {
        if (inFlight == null) {
            inFlight = new InFlight(stored);
        }
        return inFlight;
    }

    private OutboundQueue waiting() {
        if (waiting == null) {
            waiting = new OutboundQueue(
                    connection.services().queues(),
                    streamFormat != null,
                    (entry, reason) -> dropped(entry.message, reason));
        }
        return waiting;
    }

    /** Any later cursor would pass the record, so the client is told, once it has had all that came before. */
    private void endAtOversizedRecord(InternalMessage message) {
        count(message, Drop.TOO_LARGE_FOR_CLIENT);
        connection.services().stats().add(Count.REPLAY_GAPS, 1);
        ReplayFailure gap = ReplayFailure.gap("the next record is over the Maximum Packet Size");
        connection.closer().close(ReplaySubscriptions.reason(gap), ReplaySubscriptions.explain(gap));
    }

    private void send(InternalMessage message, DeliveryOptions delivery) {
        if (streamFormat != null) {
            sender.event(streamFormat, message, delivery.retain(message));
            return;
        }
        if (!fits(message, delivery, 0)) {
            endAtOversizedRecord(message);
            return;
        }
        int qos = delivery.qos(message);
        int packetId = NO_PACKET_ID;
        if (qos > 0) {
            packetId = inFlight().take(qos);
            // One that was sent at QoS 2 must go to no other member (MQTT 5, 4.8.2).
            if (qos == 1 && delivery.shared()) {
                inFlight().keepShared(packetId, new MessageQueue.Item(message, delivery));
            }
        }
        send(message, delivery, packetId);
    }

    private void send(InternalMessage message, DeliveryOptions delivery, int signedPacketId) {
        int alias = aliasMaximum == 0 ? PublishEncoder.NO_ALIAS : alias(message, delivery);
        sender.publish(mqtt5, message, delivery, Math.abs(signedPacketId), signedPacketId < 0, alias);
    }

    /** The first topics that a client is sent keep its aliases. */
    private int alias(InternalMessage message, DeliveryOptions delivery) {
        if (!fits(message, delivery, PublishEncoder.MAX_ALIAS_BYTES)) {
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

    private void count(InternalMessage message, Drop reason) {
        connection.services().stats().add(reason, 1);
        dropped(message, reason);
    }

    private void dropped(InternalMessage message, Drop reason) {
        if (drops == null) {
            drops = new long[Drop.values().length];
        }
        drops[reason.ordinal()]++;
        ClientTrace trace = sender.trace();
        if (trace != null) {
            trace.dropped(message, reason);
        }
    }
}
