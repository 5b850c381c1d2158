package io.skipcast.node.model;

import io.skipcast.node.codec.Writable;
import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** An application message. It is immutable and shared by all its subscribers, so nobody may change its arrays. */
public final class InternalMessage implements Writable {
    public static final long NEVER_EXPIRES = 0;
    public static final byte[] NO_PROPERTIES = {};

    private static final int OVERHEAD_BYTES = 128;
    private static final int RETAIN_FLAG = 4;
    private static final AtomicIntegerFieldUpdater<InternalMessage> HOLDERS =
            AtomicIntegerFieldUpdater.newUpdater(InternalMessage.class, "holders");

    private final String topic;
    private final byte[] topicUtf8;
    private final byte[] payload;
    private final byte qos;
    private final boolean retain;
    private final byte[] properties;
    private final long expiresAtMillis;
    private volatile int holders;

    /**
     * @param properties the MQTT 5 properties that travel with the message, already encoded: payload format, content
     *     type, response topic, correlation data and user properties
     * @param expiresAtMillis a wall-clock time, or {@link #NEVER_EXPIRES}
     */
    public InternalMessage(
            String topic,
            byte[] topicUtf8,
            byte[] payload,
            int qos,
            boolean retain,
            byte[] properties,
            long expiresAtMillis) {
        this.topic = topic;
        this.topicUtf8 = topicUtf8;
        this.payload = payload;
        this.qos = (byte) qos;
        this.retain = retain;
        this.properties = properties;
        this.expiresAtMillis = expiresAtMillis;
    }

    public static InternalMessage of(String topic, byte[] payload, int qos, boolean retain) {
        return new InternalMessage(
                topic, topic.getBytes(StandardCharsets.UTF_8), payload, qos, retain, NO_PROPERTIES, NEVER_EXPIRES);
    }

    public static InternalMessage readFrom(WireReader in) {
        int flags = in.readByte();
        int qos = flags & ~RETAIN_FLAG;
        if (qos > 2) {
            throw new MalformedException("message flags " + flags);
        }
        byte[] topicUtf8 = in.readBytes();
        byte[] payload = in.readBytes();
        byte[] properties = in.readBytes();
        return new InternalMessage(
                new String(topicUtf8, StandardCharsets.UTF_8),
                topicUtf8,
                payload,
                qos,
                flags != qos,
                properties.length == 0 ? NO_PROPERTIES : properties,
                in.readVarLong());
    }

    @Override
    public void writeTo(WireWriter out) {
        out.writeByte(retain ? qos | RETAIN_FLAG : qos);
        out.writeBytes(topicUtf8).writeBytes(payload).writeBytes(properties).writeVarLong(expiresAtMillis);
    }

    public InternalMessage expiringAt(long millis) {
        return new InternalMessage(topic, topicUtf8, payload, qos, retain, properties, millis);
    }

    public String topic() {
        return topic;
    }

    public byte[] topicUtf8() {
        return topicUtf8;
    }

    public byte[] payload() {
        return payload;
    }

    public int qos() {
        return qos;
    }

    public boolean retain() {
        return retain;
    }

    public byte[] properties() {
        return properties;
    }

    public long expiresAtMillis() {
        return expiresAtMillis;
    }

    public boolean expired(long nowMillis) {
        return expiresAtMillis != NEVER_EXPIRES && nowMillis >= expiresAtMillis;
    }

    /** What the message counts for against a limit in bytes. */
    public int weight() {
        return OVERHEAD_BYTES + 2 * topicUtf8.length + payload.length + properties.length;
    }

    /** Counts a queue that holds the message, so that its memory is charged once. True for the first. */
    public boolean hold() {
        return HOLDERS.getAndIncrement(this) == 0;
    }

    /** Undoes {@link #hold}. True for the last. */
    public boolean letGo() {
        return HOLDERS.decrementAndGet(this) == 0;
    }
}
