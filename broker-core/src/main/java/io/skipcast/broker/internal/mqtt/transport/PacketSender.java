package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.PacketEncoder;
import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.node.client.TracePage;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends one connection's packets, in order, through its loop's {@link LoopOutput}. */
final class PacketSender {
    /** An outbox of this size is written at once, which is how a socket's filling up comes to light within a turn. */
    private static final int FLUSH_BYTES = 64 << 10;

    /** How much may be answered to a client whose socket is full, with what a write costs counted for each packet. */
    private static final int MAX_UNREAD_CONTROL_BYTES = 1 << 20;

    private static final int WRITE_OVERHEAD_BYTES = 128;

    /** More than the fixed fields of any packet that has a reason string. */
    private static final int REASON_OVERHEAD_BYTES = 16;

    private final ClientConnection connection;
    private final LoopOutput output;
    private final ClientSocket socket;
    private @Nullable SocketBuffer outbox;
    /** The same, once it has been given a message. So one null check for each delivery also counts the turn's subscribers. */
    private @Nullable SocketBuffer messageOutbox;

    /** Set while an operator follows the client. It is kept here, so that a delivery looks into no further object for it. */
    private @Nullable ClientTrace trace;

    private boolean writable = true;
    private boolean flushing;
    private int unreadControlBytes;
    private int maxPacketBytes = Connect.ANY_SIZE;

    PacketSender(ClientConnection connection, LoopOutput output, ClientSocket socket) {
        this.connection = connection;
        this.output = output;
        this.socket = socket;
    }

    void limitPacketBytes(int clientMaximum) {
        maxPacketBytes = clientMaximum;
    }

    @Nullable
    ClientTrace trace() {
        return trace;
    }

    void traceTo(@Nullable ClientTrace next) {
        trace = next;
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
            boolean mqtt5,
            InternalMessage message,
            DeliveryOptions delivery,
            int packetId,
            boolean duplicate,
            int alias) {
        if (trace != null) {
            trace.publish(TracePage.Kind.OUT, message, delivery.qos(message), delivery.retain(message), packetId);
        }
        LoopOutput.Frame frame = output.publish(mqtt5, message, delivery, duplicate, alias);
        queue(frame, packetId);
    }

    /** See {@link FrameCache#moveTo}. */
    void placeInRun(int place) {
        output.placeInRun(place);
    }

    void event(StreamFormat format, InternalMessage message, boolean retained) {
        if (trace != null) {
            trace.publish(TracePage.Kind.OUT, message, 0, retained, 0);
        }
        queue(output.event(format, message, retained), 0);
    }

    private void queue(LoopOutput.Frame frame, int packetId) {
        SocketBuffer box = messageOutbox;
        if (box == null) {
            box = outbox();
            messageOutbox = box;
            output.countSubscriber();
        }
        output.add(box, frame.start, frame.end, frame.packetIdAt, packetId);
        if (frame.largeBody != null) {
            flush(output.largePayload(frame, socket));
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
            socket.close();
        }
    }

    void returnOutbox() {
        try {
            flush(null);
        } catch (RuntimeException | OutOfMemoryError e) {
            connection.reportFailure(e);
            socket.context().close();
        } finally {
            outbox = null;
            messageOutbox = null;
        }
    }

    void writabilityChanged() {
        if (flushing || writable == socket.writable()) {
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
            connection.closer().close(Reason.PACKET_TOO_LARGE, "an answer is over the client's Maximum Packet Size");
        } else if (unreadControlBytes > MAX_UNREAD_CONTROL_BYTES) {
            connection.closer().closeAsSlow("the client does not read its answers");
        } else if (end > start) {
            if (trace != null && connection.stream() == null) {
                trace.packet(
                        TracePage.Kind.OUT,
                        connection.version(),
                        output.writer().array(),
                        start,
                        end);
            }
            SocketBuffer box = outbox();
            output.add(box, start, end, PublishEncoder.NO_PACKET_ID, 0);
            if (box.bytes() >= FLUSH_BYTES) {
                flush(null);
            }
        }
    }

    private SocketBuffer outbox() {
        if (outbox == null) {
            outbox = output.lend(this);
        }
        return outbox;
    }

    private void flush(SocketBudget.@Nullable Payload largePayload) {
        if (outbox == null || outbox.bytes() == 0) {
            return;
        }
        ByteBuffer bytes = output.take(outbox);
        socket.recount();

        // A large write makes the socket unwritable and writable again, which is no news.
        flushing = true;
        try {
            if (largePayload == null && socket.writeAtOnce(bytes)) {
                return;
            }
            socket.write(socket.allocate(bytes.remaining()).writeBytes(bytes));
            if (largePayload != null) {
                socket.write(largePayload);
            }
            socket.flush();
        } catch (RuntimeException | OutOfMemoryError e) {
            // Half a packet may have gone, so nothing may follow it.
            socket.context().close();
            throw e;
        } finally {
            flushing = false;
        }
        writabilityChanged();
    }
}
