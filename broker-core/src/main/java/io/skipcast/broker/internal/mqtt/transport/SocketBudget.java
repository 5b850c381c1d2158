package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One event loop's part of {@code limits.socket-buffers}: the bytes that were written to sockets, and that the
 * operating system has yet to take. A socket that keeps up is never in it. Over the limit, the sockets that have been
 * full for longest are closed, so those that read go on.
 *
 * <p>The loops draw on three quarters of the limit together. The rest is split among them, so that one loop's full
 * sockets cannot leave another with nothing.
 */
final class SocketBudget {
    private final long commonBytes;
    private final long reservedBytes;
    private final AtomicLong usedByAllLoops;

    /** What each socket held when it was last looked at, apart from shared payloads. The longest full comes first. */
    private final Map<ClientSocket, Long> holders = new LinkedHashMap<>();

    private final Map<String, Payload> latestByTopic = new HashMap<>();
    private long usedBytes;

    /** A large payload outside the heap, which counts once however many sockets are sending it. */
    final class Payload {
        private final String topic;
        private final ByteBuf bytes;
        private int users;

        private Payload(String topic, ByteBuf bytes) {
            this.topic = topic;
            this.bytes = bytes;
        }

        ByteBuf bytes() {
            return bytes;
        }

        Payload retain() {
            users++;
            return this;
        }

        void release() {
            if (--users == 0) {
                use(-bytes.readableBytes());
                latestByTopic.remove(topic, this);
                bytes.release();
            }
        }
    }

    SocketBudget(long limitBytes, int loops, AtomicLong usedByAllLoops) {
        commonBytes = limitBytes - limitBytes / 4;
        reservedBytes = limitBytes / 4 / loops;
        this.usedByAllLoops = usedByAllLoops;
    }

    /** The caller releases it. A retained or stored message is read anew for each client, so equal bytes are shared. */
    Payload payloadOf(String topic, byte[] bytes, ClientSocket socket) {
        Payload payload = latestByTopic.get(topic);
        if (payload == null || !payload.bytes.nioBuffer().equals(ByteBuffer.wrap(bytes))) {
            payload = new Payload(topic, socket.allocate(bytes.length).writeBytes(bytes));
            latestByTopic.put(topic, payload);
            use(bytes.length);
        }
        return payload.retain();
    }

    /** Counts what a socket holds now. False if that is nothing. */
    boolean update(ClientSocket socket) {
        boolean holds = socket.holdsBytes();
        long bytes = holds ? socket.ownBytes() : 0;
        Long before = holds ? holders.put(socket, bytes) : holders.remove(socket);
        use(bytes - (before == null ? 0 : before));
        return holds;
    }

    /** Other loops cannot see that these sockets have emptied, and would close their own for lack of room. */
    void updateAll() {
        List.copyOf(holders.keySet()).forEach(this::update);
    }

    /** A socket whose client has read goes to the back of the line. */
    void progressed(ClientSocket socket) {
        Long bytes = holders.remove(socket);
        if (bytes != null) {
            holders.put(socket, bytes);
        }
    }

    /** Makes room after a write. The socket that was written to stays, so that one message larger than the limit can pass. */
    void enforce(ClientSocket writer) {
        if (usedBytes <= reservedBytes || usedByAllLoops.get() <= commonBytes) {
            return;
        }
        updateAll();
        // Well under the limit, or each write would look at every socket.
        long limitBytes = Math.max(reservedBytes, commonBytes - usedByAllLoops.get() + usedBytes);
        long targetBytes = limitBytes - limitBytes / 8;
        for (ClientSocket socket : List.copyOf(holders.keySet())) {
            if (usedBytes > targetBytes && socket != writer && holders.containsKey(socket)) {
                socket.abandon();
                update(socket);
            }
        }
    }

    private void use(long bytes) {
        if (bytes != 0) {
            usedBytes += bytes;
            usedByAllLoops.addAndGet(bytes);
        }
    }
}
