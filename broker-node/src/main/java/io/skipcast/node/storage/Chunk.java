package io.skipcast.node.storage;

import io.skipcast.node.codec.MalformedException;
import io.skipcast.node.codec.WireReader;
import io.skipcast.node.codec.WireWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a batch, in which no key occurs twice. Its bytes are a run of puts and deletes, a mark that says whether
 * the batch ends here, and a CRC-32C of the chunk's number and all of that.
 *
 * @param firstNeeded in the chunk that ends a batch, the lowest chunk that the state still rests on; otherwise -1
 */
record Chunk(Map<Long, byte[]> puts, List<Long> deletes, long firstNeeded) {
    private static final int PUT = 1;
    private static final int DELETE = 2;
    private static final int BATCH_GOES_ON = 3;
    private static final int BATCH_ENDS = 4;

    boolean endsBatch() {
        return firstNeeded >= 0;
    }

    static void writePut(WireWriter out, long key, byte[] value) {
        out.writeByte(PUT).writeVarLong(key).writeBytes(value);
    }

    /** The bytes that {@link #writePut} takes. */
    static int putBytes(long key, int valueBytes) {
        return 1 + varLongBytes(key) + varLongBytes(valueBytes) + valueBytes;
    }

    static void writeDelete(WireWriter out, long key) {
        out.writeByte(DELETE).writeVarLong(key);
    }

    static byte[] sealMiddle(WireWriter out, long number) {
        return seal(out.writeByte(BATCH_GOES_ON), number);
    }

    static byte[] sealLast(WireWriter out, long number, long firstNeeded) {
        return seal(out.writeByte(BATCH_ENDS).writeVarLong(firstNeeded), number);
    }

    /** Returns null if the bytes are missing, damaged, or those of another number. */
    static @Nullable Chunk decode(long number, byte @Nullable [] bytes) {
        if (bytes == null
                || bytes.length <= Integer.BYTES
                || ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES) != checksum(number, bytes)) {
            return null;
        }
        try {
            return read(new WireReader(bytes));
        } catch (MalformedException e) {
            return null;
        }
    }

    private static Chunk read(WireReader in) {
        Map<Long, byte[]> puts = new HashMap<>();
        List<Long> deletes = new ArrayList<>();
        while (true) {
            switch (in.readByte()) {
                case PUT -> puts.put(in.readVarLong(), in.readBytes());
                case DELETE -> deletes.add(in.readVarLong());
                case BATCH_GOES_ON -> {
                    return new Chunk(puts, deletes, -1);
                }
                case BATCH_ENDS -> {
                    return new Chunk(puts, deletes, in.readVarLong());
                }
                default -> throw new MalformedException("an unknown kind of record");
            }
        }
    }

    private static byte[] seal(WireWriter out, long number) {
        byte[] bytes = out.writeRaw(new byte[Integer.BYTES], 0, Integer.BYTES).toByteArray();
        ByteBuffer.wrap(bytes).putInt(bytes.length - Integer.BYTES, checksum(number, bytes));
        return bytes;
    }

    private static int checksum(long number, byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, number));
        crc.update(bytes, 0, bytes.length - Integer.BYTES);
        return (int) crc.getValue();
    }

    private static int varLongBytes(long value) {
        return (Long.SIZE - Long.numberOfLeadingZeros(value | 1) + 6) / 7;
    }
}
