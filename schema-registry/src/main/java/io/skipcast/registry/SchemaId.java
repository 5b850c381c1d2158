package io.skipcast.registry;

import io.skipcast.kafka.internal.UndecodableException;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Names a schema, by its number in one registry or by its GUID. */
record SchemaId(Object value) {
    private static final byte MAGIC_NUMBER = 0;
    private static final byte MAGIC_GUID = 1;

    /** Reads the magic byte and the id that follows it. */
    static SchemaId read(ByteBuffer framing) throws UndecodableException {
        int magic = framing.hasRemaining() ? framing.get() : -1;
        if (magic == MAGIC_NUMBER && framing.remaining() >= Integer.BYTES) {
            int number = framing.getInt();
            if (number >= 0) {
                return new SchemaId(number);
            }
        } else if (magic == MAGIC_GUID && framing.remaining() >= 2 * Long.BYTES) {
            return new SchemaId(new UUID(framing.getLong(), framing.getLong()));
        }
        throw new UndecodableException("it has no schema id, so it is not in the Schema Registry's wire format");
    }

    String path() {
        return (value instanceof UUID ? "/schemas/guids/" : "/schemas/ids/") + value;
    }

    @Override
    public String toString() {
        return "schema " + value;
    }
}
