package io.skipcast.broker.internal.transport;

import io.netty.buffer.ByteBuf;
import io.skipcast.broker.internal.mqtt.Connect;
import io.skipcast.broker.internal.mqtt.PacketEncoder;
import io.skipcast.broker.internal.mqtt.PacketWriter;
import io.skipcast.broker.internal.mqtt.Properties;
import io.skipcast.broker.internal.mqtt.Property;
import io.skipcast.broker.internal.mqtt.PublishEncoder;
import io.skipcast.broker.internal.mqtt.Reason;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one connection's packets, in order, through its loop's {@link Output}. */
final class Sender {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    /** An outbox of this size is written at once, which is how a socket's filling up comes to light within a turn. */
    private static final int FLUSH_BYTES = 64 << 10;

    /** How much may be answered to a client whose socket is full, with what a write costs counted for each packet. */
    private static final int MAX_UNREAD_CONTROL_BYTES = 1 << 20;

    private static final int WRITE_OVERHEAD_BYTES = 128;

    /** More than the fixed fields of any packet that has a reason string. */
    private static final int REASON_OVERHEAD_BYTES = 16;

    private final Connection connection;
    private final Output output;
    private final Wire wire;
    private @Nullable Outbox outbox;
    private boolean writable = true;
    private boolean flushing;
    private int unreadControlBytes;
    private int maxPacketBytes = Connect.ANY_SIZE;

    Sender(Connection connection, Output output, Wire wire) {
        this.connection = connection;
        this.output = output;
        this.wire = wire;
    }

    void limitPacketBytes(int clientMaximum) {
        maxPacketBytes = clientMaximum;
    }

    boolean writable() {
        return writable;
    }

    /** Properties that hold the reason string, unless it would make the packet too large for the client. */
    Properties explain(String reason) {
        boolean fits = reason.length() + REASON_OVERHEAD_BYTES <= maxPacketBytes;
        return new Properties().add(Property.REASON_STRING, fits ? reason : null);
    }

    void publish(
            boolean mqtt5, InternalMessage message, DeliveryOptions grant, int packetId, boolean duplicate, int alias) {
        Output.Frame frame = output.publish(mqtt5, message, grant, duplicate, alias);
        Outbox box = outbox();
        output.add(box, frame.start, frame.end, frame.packetIdAt, packetId);
        if (message.payload().length >= Output.LARGE_PAYLOAD_BYTES) {
            flush(output.largePayload(message, wire));
        } else if (box.bytes() >= FLUSH_BYTES) {
            flush(null);
        }
    }

    void ack(int type, int packetId) {
        PacketWriter out = output.writer();
        int start = out.size();
        PacketEncoder.ack(out, type, packetId);
        queueControl(start, out.size());
    }

    /** Sends a packet other than PUBLISH. These pass the messages that wait for the client. */
    void control(Consumer<PacketWriter> packet) {
        PacketWriter out = output.writer();
        int start = out.size();
        packet.accept(out);
        queueControl(start, out.size());
    }

    /** Sends what the socket will take at once, and closes it. */
    void close() {
        try {
            flush(null);
        } finally {
            wire.close();
        }
    }

    void returnOutbox() {
        try {
            flush(null);
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("Could not write to {}", wire.address(), e);
            wire.context().close();
        } finally {
            outbox = null;
        }
    }

    void writabilityChanged() {
        if (flushing || writable == wire.writable()) {
            return;
        }
        writable = !writable;
        if (writable) {
            unreadControlBytes = 0;
            connection.becameWritable();
        }
    }

    private void queueControl(int start, int end) {
        if (!writable) {
            unreadControlBytes += end - start + WRITE_OVERHEAD_BYTES;
        }
        if (end - start > maxPacketBytes) {
            connection.farewell().close(Reason.PACKET_TOO_LARGE, "an answer is over the client's Maximum Packet Size");
        } else if (unreadControlBytes > MAX_UNREAD_CONTROL_BYTES) {
            connection.farewell().closeAsSlow("the client does not read its answers");
        } else if (end > start) {
            Outbox box = outbox();
            output.add(box, start, end, PublishEncoder.NO_PACKET_ID, 0);
            if (box.bytes() >= FLUSH_BYTES) {
                flush(null);
            }
        }
    }

    private Outbox outbox() {
        if (outbox == null) {
            outbox = output.lend(this);
        }
        return outbox;
    }

    private void flush(@Nullable ByteBuf largePayload) {
        if (outbox == null || outbox.bytes() == 0) {
            return;
        }
        ByteBuffer bytes = output.take(outbox);
        if (largePayload == null && wire.writeAtOnce(bytes)) {
            return;
        }
        // A large write makes the socket unwritable and writable again, which is no news.
        flushing = true;
        try {
            wire.write(wire.allocate(bytes.remaining()).writeBytes(bytes));
            if (largePayload != null) {
                wire.write(largePayload);
            }
            wire.flush();
        } catch (RuntimeException | OutOfMemoryError e) {
            // Half a packet may have gone, so nothing may follow it.
            wire.context().close();
            throw e;
        } finally {
            flushing = false;
        }
        writabilityChanged();
    }
}
