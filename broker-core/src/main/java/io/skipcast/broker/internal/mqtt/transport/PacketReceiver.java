package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.skipcast.broker.internal.mqtt.codec.PacketDecoder;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.node.client.TracePage;
import io.skipcast.node.stats.Count;

/**
 * Cuts one connection's bytes into packets. At a packet that the connection cannot take yet it stalls: it keeps the
 * bytes and stops reading the socket, which in the end stops the client.
 */
final class PacketReceiver {
    /** So little is held without being counted against the broker's limit. */
    static final int SMALL_BYTES = 4 << 10;

    static final int CHUNK_BYTES = 64 << 10;
    static final int SCRATCH_BYTES = SMALL_BYTES + CHUNK_BYTES;

    private static final byte[] NOTHING = {};

    private final ClientConnection connection;
    private final ConnectionLoop loop;
    private final ClientSocket socket;
    private final PacketDecoder decoder;
    private byte[] held = NOTHING;
    private int start;
    private int end;
    private boolean stalled;

    PacketReceiver(ClientConnection connection, ConnectionLoop loop, ClientSocket socket) {
        this.connection = connection;
        this.loop = loop;
        this.socket = socket;
        this.decoder =
                new PacketDecoder(connection, loop.services().options().topicAliasMaximum(), System::currentTimeMillis);
    }

    Version version() {
        return decoder.version();
    }

    boolean connectSeen() {
        return decoder.connectSeen();
    }

    boolean stalled() {
        return stalled;
    }

    void received(ByteBuf bytes) {
        while (bytes.isReadable() && !connection.closed()) {
            int length = Math.min(bytes.readableBytes(), CHUNK_BYTES);
            if (stalled || end - start > SMALL_BYTES) {
                append(bytes, length);
                if (!stalled) {
                    parseHeld();
                }
            } else {
                parseInScratch(bytes, length);
            }
        }
    }

    /** Goes on from where it stalled, and maybe stalls again. */
    void resume() {
        stalled = false;
        parseHeld();
        if (!stalled) {
            socket.reading(true);
        }
    }

    void release() {
        replaceHeld(0);
    }

    private void parseInScratch(ByteBuf bytes, int length) {
        byte[] scratch = loop.scratch();
        int total = end - start + length;
        System.arraycopy(held, start, scratch, 0, end - start);
        bytes.readBytes(scratch, end - start, length);
        int parsed = parse(scratch, 0, total);
        replaceHeld(connection.closed() ? 0 : total - parsed);
        System.arraycopy(scratch, parsed, held, 0, held.length);
        end = held.length;
    }

    private void parseHeld() {
        int parsed = parse(held, start, end);
        if (connection.closed()) {
            return;
        }
        start = parsed;
        if (end - start <= SMALL_BYTES && held.length > end - start) {
            resize(end - start);
        }
    }

    /** Returns where the first packet that it did not hand over starts. */
    private int parse(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && !connection.closed()) {
            if (!connection.readyFor(PacketType.of(bytes[at]))) {
                stalled = true;
                socket.reading(false);
                break;
            }
            int length = decoder.packetBytes(bytes, at, to);
            checkSize(length);
            if (length == PacketDecoder.INCOMPLETE || length > to - at) {
                break;
            }
            ClientTrace trace = connection.sender().trace();
            if (trace != null) {
                trace.packet(TracePage.Kind.IN, version(), bytes, at, at + length);
            }
            decoder.decode(loop.reader().over(bytes, at, at + length));
            at += length;
        }
        return at;
    }

    private void checkSize(int packetBytes) {
        int limit = loop.services().options().maxPacketBytes();
        if (packetBytes > limit) {
            loop.services().stats().add(Count.REFUSED_PACKET_SIZE, 1);
            throw new Violation(
                    Reason.PACKET_TOO_LARGE,
                    "a packet of " + packetBytes + " bytes is over the limit of " + limit + " (limits.max-packet)");
        }
    }

    /** Memory grows with the bytes that have come, not with the size that a header claims. */
    private void append(ByteBuf bytes, int length) {
        if (length > held.length - end) {
            resize(end - start + Math.max(length, (end - start) / 2));
        }
        bytes.readBytes(held, end, length);
        end += length;
    }

    private void resize(int capacity) {
        byte[] old = held;
        int from = start;
        int length = end - start;
        replaceHeld(capacity);
        System.arraycopy(old, from, held, 0, length);
        end = length;
    }

    private void replaceHeld(int capacity) {
        int growth = counted(capacity) - counted(held.length);
        if (growth > 0) {
            loop.services().limits().takePartialBytes(growth, connection.authenticated());
        } else if (growth < 0) {
            loop.services().limits().releasePartialBytes(-growth);
        }
        held = capacity == 0 ? NOTHING : new byte[capacity];
        start = 0;
        end = 0;
    }

    private static int counted(int capacity) {
        return capacity > SMALL_BYTES ? capacity : 0;
    }
}
