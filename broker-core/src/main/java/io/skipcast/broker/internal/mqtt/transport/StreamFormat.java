package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.node.model.InternalMessage;

/** How a {@link ClientStream}'s messages are encoded. Streams with the same format share the bytes. */
public interface StreamFormat {
    int VARIANTS = 2;

    /** The topic of a message that only moves the stream's cursor. */
    String PROGRESS = "$skipcast/cursor";

    /** The topic of a message that says that others were missed. Its payload says why. */
    String GAP = "$skipcast/gap";

    /** Tells the formats apart, from 0 to before {@link #VARIANTS}. */
    int variant();

    /** The part that does not depend on the cursor, so that all sockets can share a large one. */
    byte[] body(InternalMessage message, boolean retained);

    /** Writes what comes before the body, which is never nothing. */
    void writeHead(PacketWriter out, InternalMessage message, int bodyBytes);
}
