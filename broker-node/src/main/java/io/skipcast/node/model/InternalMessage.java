package io.skipcast.node.model;

import io.skipcast.node.codec.Writable;
import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** An application message. It is immutable and shared by all its subscribers, so nobody may change its arrays. */
public final class InternalMessage implements Writable {
    public static final long NEVER_EXPIRES = 0;
    public static final byte[] NO_PROPERTIES = {};

    private static final int OVERHEAD_BYTES = 128;
    private static final int RETAIN_FLAG = 4;
    private static final int POSITION_FLAG = 8;
    private static final AtomicIntegerFieldUpdater<InternalMessage> HOLDERS =
            AtomicIntegerFieldUpdater.newUpdater(InternalMessage.class, "holders");

    private final String topic;
    private final byte[] topicUtf8;
    private final byte[] payload;
    private final byte qos;
    private final boolean retain;
    private final byte[] properties;
    private final long expiresAtMillis;
    private final @Nullable Position position;
    private final @Nullable String cursor;
    /** Every queue on its way asks for it, and it would otherwise cost a look at each of the arrays. */
    private final int weight;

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
        position = null;
        cursor = null;
        weight = weigh();
    }

    private InternalMessage(
            InternalMessage same, long expiresAtMillis, @Nullable Position position, @Nullable String cursor) {
        topic = same.topic;
        topicUtf8 = same.topicUtf8;
        payload = same.payload;
        qos = same.qos;
        retain = same.retain;
        properties = same.properties;
        this.expiresAtMillis = expiresAtMillis;
        this.position = position;
        this.cursor = cursor;
        weight = weigh();
    }

    public static InternalMessage of(String topic, byte[] payload, int qos, boolean retain) {
        return new InternalMessage(
                topic, topic.getBytes(StandardCharsets.UTF_8), payload, qos, retain, NO_PROPERTIES, NEVER_EXPIRES);
    }

    public static InternalMessage readFrom(WireReader in) {
        int flags = in.readByte();
        int qos = flags & ~(RETAIN_FLAG | POSITION_FLAG);
        if (qos > 2) {
            throw new MalformedException("message flags " + flags);
        }
        byte[] topicUtf8 = in.readBytes();
        byte[] payload = in.readBytes();
        byte[] properties = in.readBytes();
        InternalMessage message = new InternalMessage(
                new String(topicUtf8, StandardCharsets.UTF_8),
                topicUtf8,
                payload,
                qos,
                (flags & RETAIN_FLAG) != 0,
                properties.length == 0 ? NO_PROPERTIES : properties,
                in.readVarLong());
        return (flags & POSITION_FLAG) == 0 ? message : message.at(Position.readFrom(in));
    }

    @Override
    public void writeTo(WireWriter out) {
        out.writeByte(qos | (retain ? RETAIN_FLAG : 0) | (position == null ? 0 : POSITION_FLAG));
        out.writeBytes(topicUtf8).writeBytes(payload).writeBytes(properties).writeVarLong(expiresAtMillis);
        if (position != null) {
            position.writeTo(out);
        }
    }

    public InternalMessage expiringAt(long millis) {
        return new InternalMessage(this, millis, position, cursor);
    }

    public InternalMessage at(Position place) {
        return new InternalMessage(this, expiresAtMillis, place, cursor);
    }

    /** The copy for subscribers that stand at this cursor once they have it. The cursor is never stored or routed. */
    public InternalMessage withCursor(String text) {
        return new InternalMessage(this, expiresAtMillis, position, text);
    }

    /** Null unless it is from a history. */
    public @Nullable Position position() {
        return position;
    }

    public @Nullable String cursor() {
        return cursor;
    }

    /** Whether the cursors of later messages say that the subscriber has had this one, so that no queue may drop it. */
    public boolean isCoveredByCursors() {
        return cursor != null && position != null;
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

    /** Never for one that cursors cover, since to drop it would be a silent gap. */
    public boolean expired(long nowMillis) {
        return expiresAtMillis != NEVER_EXPIRES && nowMillis >= expiresAtMillis && !isCoveredByCursors();
    }

    /** What the message counts for against a limit in bytes. */
    public int weight() {
        return weight;
    }

    private int weigh() {
        return OVERHEAD_BYTES
                + 2 * topicUtf8.length
                + payload.length
                + properties.length
                + (cursor == null ? 0 : cursor.length());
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
