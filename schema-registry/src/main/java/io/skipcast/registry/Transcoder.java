package io.skipcast.registry;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Writes the records of one schema as JSON. Safe from any thread. */
@FunctionalInterface
interface Transcoder {
    /**
     * @param framing what follows the schema's id. Where the id is a prefix, this is the same buffer as {@code body}.
     */
    void transcode(ByteBuffer framing, ByteBuffer body, JsonWriter json) throws IOException;
}
