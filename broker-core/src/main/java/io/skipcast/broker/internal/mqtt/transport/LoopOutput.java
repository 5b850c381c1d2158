package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that one event loop sends in a turn. Each packet is encoded here once, however many connections it goes to, and
 * each connection is written to once, when the turn ends.
 */
final class LoopOutput {
    /** A payload of this size or more is not copied for each subscriber: their sockets share one buffer. */
    static final int LARGE_PAYLOAD_BYTES = 16 << 10;

    // Past either of these, the turn's output is flushed early.
    private static final int MAX_ENCODED_BYTES = 1 << 20;
    private static final int MAX_RANGES = 1 << 20;

    /** Two protocol families, three levels of QoS, and the retain flag. */
    private static final int MQTT_VARIANTS = 12;

    private static final int VARIANTS = MQTT_VARIANTS + 2 * StreamFormat.VARIANTS;

    private final Loop loop;
    private final SocketBudget budget;
    private final Stats stats;
    private final FanOutMeter meter;
    private final PacketWriter encoded = new PacketWriter(16 << 10);
    private final PacketWriter scratch = new PacketWriter(16 << 10);
    private final List<PacketSender> senders = new ArrayList<>();
    private final List<SocketBuffer> outboxes = new ArrayList<>();
    private final FrameCache frames = new FrameCache(VARIANTS);
    private final Frame personal = new Frame();

    /** The large bodies of the messages in {@link #frames}, outside the heap. */
    private final Map<byte[], SocketBudget.Payload> largePayloads = new IdentityHashMap<>(2);

    private int ranges;
    private int subscribers;
    private long messagesSent;
    private long bytesSent;

    /** Where an encoded message lies, less its body if that is large. Valid until the next packet is encoded. */
    static final class Frame {
        int start;
        int end;
        int packetIdAt;
        byte @Nullable [] largeBody;

        /** Tells apart the bodies that one topic has in different formats. */
        String bodyName = "";
    }

    LoopOutput(Loop loop, SocketBudget budget, Stats stats, FanOutMeter meter) {
        this.budget = budget;
        this.meter = meter;
        this.loop = loop;
        this.stats = stats;
    }

    /** Where to encode a control packet. */
    PacketWriter writer() {
        makeRoom();
        return encoded;
    }

    /** See {@link FrameCache#moveTo}. */
    void placeInRun(int place) {
        frames.moveTo(place);
    }

    Frame publish(boolean mqtt5, InternalMessage message, DeliveryOptions delivery, boolean duplicate, int alias) {
        begin(message);
        if (duplicate
                || mqtt5
                        && (alias != PublishEncoder.NO_ALIAS
                                || !delivery.subscriptionIds().isEmpty())) {
            return encode(personal, mqtt5, message, delivery, duplicate, alias);
        }
        int variant = delivery.qos(message) << 2 | (mqtt5 ? 2 : 0) | (delivery.retain(message) ? 1 : 0);
        Frame frame = frames.frame(variant);
        if (frames.lacks(variant)) {
            encode(frame, mqtt5, message, delivery, false, PublishEncoder.NO_ALIAS);
            frames.filled(variant);
        }
        return frame;
    }

    Frame event(StreamFormat format, InternalMessage message, boolean retained) {
        begin(message);
        int variant = MQTT_VARIANTS + (format.variant() << 1 | (retained ? 1 : 0));
        Frame frame = frames.frame(variant);
        if (frames.lacks(variant)) {
            byte[] body = format.body(message, retained);
            frame.start = encoded.size();
            frame.packetIdAt = PublishEncoder.NO_PACKET_ID;
            format.writeHead(encoded, message, body.length);
            endFrame(frame, body, message.topic() + '\0' + variant);
            frames.filled(variant);
        }
        return frame;
    }

    /** The large body of the frame that was just encoded, for one write. */
    SocketBudget.Payload largePayload(Frame frame, ClientSocket socket) {
        byte[] body = Objects.requireNonNull(frame.largeBody);
        bytesSent += body.length;
        return largePayloads.computeIfAbsent(body, bytes -> budget.payloadOf(frame.bodyName, bytes, socket));
    }

    /** Lends an outbox until the next flush, so that an idle connection holds none. */
    SocketBuffer lend(PacketSender sender) {
        if (senders.isEmpty()) {
            loop.wake();
        }
        if (senders.size() == outboxes.size()) {
            outboxes.add(new SocketBuffer());
        }
        senders.add(sender);
        return outboxes.get(senders.size() - 1);
    }

    /** Call once for each borrower that is given a message, and not only answers such as PUBACK. */
    void countSubscriber() {
        subscribers++;
    }

    void add(SocketBuffer outbox, int start, int end, int packetIdAt, int packetId) {
        if (outbox.add(start, end, packetIdAt, packetId)) {
            ranges++;
        }
    }

    /** Empties an outbox. The bytes hold until the next call to this class. */
    ByteBuffer take(SocketBuffer outbox) {
        bytesSent += outbox.bytes();
        try {
            return outbox.gather(encoded.array(), scratch);
        } finally {
            // Whatever happened, the next connection to borrow it must find it empty.
            outbox.clear();
        }
    }

    void flush() {
        if (encoded.size() == 0) {
            return;
        }
        for (int i = 0; i < senders.size(); i++) {
            senders.get(i).returnOutbox();
        }
        meter.written(subscribers, senders.size());
        subscribers = 0;
        senders.clear();
        encoded.clear();
        ranges = 0;
        frames.clear();
        personal.largeBody = null;
        releaseLargePayloads();
        stats.add(Count.MESSAGES_DELIVERED, messagesSent);
        stats.add(Count.BYTES_SENT, bytesSent);
        messagesSent = 0;
        bytesSent = 0;
    }

    /** Gives back the outboxes that a burst left behind. */
    void trim() {
        flush();
        outboxes.clear();
    }

    private Frame encode(
            Frame frame,
            boolean mqtt5,
            InternalMessage message,
            DeliveryOptions delivery,
            boolean duplicate,
            int alias) {
        long nowMillis = message.expiresAtMillis() == InternalMessage.NEVER_EXPIRES ? 0 : System.currentTimeMillis();
        frame.start = encoded.size();
        frame.packetIdAt = PublishEncoder.writeHeader(encoded, mqtt5, message, delivery, duplicate, alias, nowMillis);
        endFrame(frame, message.payload(), message.topic());
        return frame;
    }

    private void endFrame(Frame frame, byte[] body, String bodyName) {
        if (body.length < LARGE_PAYLOAD_BYTES) {
            encoded.writeBytes(body);
            frame.largeBody = null;
        } else {
            frame.largeBody = body;
            frame.bodyName = bodyName;
        }
        frame.end = encoded.size();
    }

    private void begin(InternalMessage message) {
        makeRoom();
        messagesSent++;
        if (frames.take(message)) {
            releaseLargePayloads();
            meter.encoding(message);
        }
    }

    private void makeRoom() {
        if (encoded.size() > MAX_ENCODED_BYTES || ranges > MAX_RANGES) {
            flush();
        }
    }

    private void releaseLargePayloads() {
        if (!largePayloads.isEmpty()) {
            largePayloads.values().forEach(SocketBudget.Payload::release);
            largePayloads.clear();
        }
    }
}
