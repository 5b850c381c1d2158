package io.skipcast.election;

import java.nio.ByteBuffer;
import java.util.OptionalLong;

/**
 * The paper's {@code (i, p, d, j)}: {@code node} has {@code degree} links, and its {@code port} leads to
 * {@code neighbour}.
 *
 * @param port {@link #NONE}, like {@code degree}, once the message has been back to {@code node}
 * @param neighbour empty on the first hop, where it means the receiver
 */
public record ElectionMessage(long node, int port, int degree, OptionalLong neighbour) {
    /** A port or degree that the message leaves out. */
    public static final int NONE = -1;

    private static final int FIRST_HOP_BYTES = Long.BYTES + 2 * Integer.BYTES;
    private static final int PASSED_ON_BYTES = FIRST_HOP_BYTES + Long.BYTES;

    public ElectionMessage {
        boolean edgeOnly = port == NONE && degree == NONE && neighbour.isPresent();
        if (!edgeOnly && (port < 0 || port >= degree)) {
            throw new IllegalArgumentException("a node of degree " + degree + " has no port " + port);
        }
        if (neighbour.isPresent() && neighbour.getAsLong() == node) {
            throw new IllegalArgumentException("node " + node + " cannot be its own neighbour");
        }
    }

    public byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(neighbour.isPresent() ? PASSED_ON_BYTES : FIRST_HOP_BYTES);
        out.putLong(node).putInt(port).putInt(degree);
        neighbour.ifPresent(out::putLong);
        return out.array();
    }

    /** @throws IllegalArgumentException unless {@link #encode} could have written these bytes */
    public static ElectionMessage decode(byte[] bytes) {
        if (bytes.length != FIRST_HOP_BYTES && bytes.length != PASSED_ON_BYTES) {
            throw new IllegalArgumentException("an election message has %d or %d bytes, not %d"
                    .formatted(FIRST_HOP_BYTES, PASSED_ON_BYTES, bytes.length));
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        long node = in.getLong();
        int port = in.getInt();
        int degree = in.getInt();
        OptionalLong neighbour = in.hasRemaining() ? OptionalLong.of(in.getLong()) : OptionalLong.empty();
        return new ElectionMessage(node, port, degree, neighbour);
    }
}
