package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import org.jspecify.annotations.Nullable;

/**
 * Reads a client's WebSocket frames (RFC 6455) as their bytes come. Netty's decoder holds a frame until it is whole,
 * so a frame's size would need a limit of its own, and the limits on packets would apply too late.
 */
final class WebSocketFrameReader {
    static final int CLOSE = 0x8;
    static final int PING = 0x9;
    private static final int PONG = 0xA;
    private static final int CONTINUATION = 0x0;
    private static final int TEXT = 0x1;
    private static final int BINARY = 0x2;
    private static final int FINAL = 0x80;
    private static final int RESERVED = 0x70;
    private static final int MASKED = 0x80;
    private static final int MAX_CONTROL_BYTES = 125;

    interface Listener {
        /** The next bytes of the MQTT stream, which are good until the call returns. */
        void data(ByteBuf bytes);

        void control(int opcode, byte[] payload);
    }

    private enum Part {
        FLAGS,
        LENGTH,
        LONG_LENGTH,
        MASK,
        PAYLOAD
    }

    private final Listener listener;
    private Part part = Part.FLAGS;
    private int partBytesLeft;
    private int opcode;
    private boolean fragmented;
    private long payloadBytesLeft;
    private int mask;
    private byte @Nullable [] control;

    WebSocketFrameReader(Listener listener) {
        this.listener = listener;
    }

    /** Throws a {@link CorruptedWebSocketFrameException} at the first byte that the protocol forbids. */
    void read(ByteBuf bytes) {
        while (bytes.isReadable()) {
            switch (part) {
                case FLAGS -> readFlags(bytes.readUnsignedByte());
                case LENGTH -> readLength(bytes.readUnsignedByte());
                case LONG_LENGTH -> {
                    payloadBytesLeft = payloadBytesLeft << Byte.SIZE | bytes.readUnsignedByte();
                    require(payloadBytesLeft >= 0, "a frame's length has its top bit set");
                    if (--partBytesLeft == 0) {
                        expect(Part.MASK, Integer.BYTES);
                    }
                }
                case MASK -> {
                    mask = mask << Byte.SIZE | bytes.readUnsignedByte();
                    if (--partBytesLeft == 0) {
                        expect(Part.PAYLOAD, 0);
                        readPayload(bytes);
                    }
                }
                case PAYLOAD -> readPayload(bytes);
            }
        }
    }

    private void readFlags(int flags) {
        opcode = flags & 0xF;
        require((flags & RESERVED) == 0, "a frame's reserved bits are set");
        switch (opcode) {
            case TEXT ->
                throw new CorruptedWebSocketFrameException(
                        WebSocketCloseStatus.INVALID_MESSAGE_TYPE, "MQTT travels in binary frames, not text");
            case BINARY, CONTINUATION -> {
                require(fragmented == (opcode == CONTINUATION), "the fragments of a message are out of order");
                fragmented = (flags & FINAL) == 0;
            }
            case CLOSE, PING, PONG -> require((flags & FINAL) != 0, "a control frame is in fragments");
            default -> require(false, "opcode " + opcode + " is reserved");
        }
        expect(Part.LENGTH, 1);
    }

    private void readLength(int value) {
        int length = value & ~MASKED;
        require((value & MASKED) != 0, "a client's frame is not masked");
        require(opcode < CLOSE || length <= MAX_CONTROL_BYTES, "a control frame is too long");
        control = opcode < CLOSE ? null : new byte[length];
        payloadBytesLeft = length <= MAX_CONTROL_BYTES ? length : 0;
        switch (length) {
            case 126 -> expect(Part.LONG_LENGTH, Short.BYTES);
            case 127 -> expect(Part.LONG_LENGTH, Long.BYTES);
            default -> expect(Part.MASK, Integer.BYTES);
        }
    }

    private void readPayload(ByteBuf bytes) {
        ByteBuf payload = bytes.readSlice((int) Math.min(payloadBytesLeft, bytes.readableBytes()));
        unmask(payload);
        byte[] whole = control;
        if (whole != null) {
            payload.getBytes(0, whole, whole.length - (int) payloadBytesLeft, payload.readableBytes());
        }
        payloadBytesLeft -= payload.readableBytes();
        if (payloadBytesLeft == 0) {
            expect(Part.FLAGS, 1);
            control = null;
        }
        if (whole == null) {
            listener.data(payload);
        } else if (payloadBytesLeft == 0) {
            listener.control(opcode, whole);
        }
    }

    /** Leaves the mask turned, so that its first byte is the one for the next byte of the frame. */
    private void unmask(ByteBuf payload) {
        long wide = (long) mask << Integer.SIZE | Integer.toUnsignedLong(mask);
        int at = 0;
        for (; at + Long.BYTES <= payload.writerIndex(); at += Long.BYTES) {
            payload.setLong(at, payload.getLong(at) ^ wide);
        }
        for (; at < payload.writerIndex(); at++) {
            mask = Integer.rotateLeft(mask, Byte.SIZE);
            payload.setByte(at, payload.getByte(at) ^ mask);
        }
    }

    private void expect(Part next, int bytes) {
        part = next;
        partBytesLeft = bytes;
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new CorruptedWebSocketFrameException(WebSocketCloseStatus.PROTOCOL_ERROR, problem);
        }
    }
}
