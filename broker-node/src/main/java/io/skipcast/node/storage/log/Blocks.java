package io.skipcast.node.storage.log;

import io.skipcast.node.codec.Records;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The unit of every file: a mark of two bytes, a length of four, a CRC-32C of four, and that many bytes. The mark lets a
 * reader find the next block after a damaged one.
 */
public final class Blocks {
    static final int HEADER_BYTES = 10;
    private static final short MARK = (short) 0xB10C;
    private static final byte[] BLANK_HEADER = new byte[HEADER_BYTES];

    /** Where one sound block lies. */
    record Block(byte[] bytes, int start, int end) {
        WireReader reader() {
            return new WireReader(bytes, start + HEADER_BYTES, end);
        }
    }

    private Blocks() {}

    /** Leaves room for a header, and returns what {@link #end} needs. */
    static int begin(WireWriter out) {
        return out.writeRaw(BLANK_HEADER, 0, HEADER_BYTES).size() - HEADER_BYTES;
    }

    static void end(WireWriter out, int start) {
        int length = out.size() - start - HEADER_BYTES;
        ByteBuffer.wrap(out.array(), start, HEADER_BYTES)
                .putShort(MARK)
                .putInt(length)
                .putInt(checksum(out.array(), start + HEADER_BYTES, length));
    }

    /** A small file that all else depends on. It holds the record twice, so that one damaged place costs nothing. */
    public static byte[] twice(Record value) {
        WireWriter out = new WireWriter();
        for (int i = 0; i < 2; i++) {
            int start = begin(out);
            Records.write(value, out);
            end(out, start);
        }
        return out.toByteArray();
    }

    /** Reads what {@link #twice} wrote. */
    public static <R extends Record> Optional<R> either(Class<R> type, byte[] bytes) {
        return sound(bytes).stream().findFirst().map(block -> Records.read(type, block.reader()));
    }

    static @Nullable Block at(byte[] bytes, int start) {
        ByteBuffer header = ByteBuffer.wrap(bytes);
        if (bytes.length - start < HEADER_BYTES || header.getShort(start) != MARK) {
            return null;
        }
        int length = header.getInt(start + Short.BYTES);
        boolean sound = length > 0
                && length <= bytes.length - start - HEADER_BYTES
                && header.getInt(start + Short.BYTES + Integer.BYTES) == checksum(bytes, start + HEADER_BYTES, length);
        return sound ? new Block(bytes, start, start + HEADER_BYTES + length) : null;
    }

    /** The blocks up to the first that is torn or damaged. */
    static List<Block> prefix(byte[] bytes) {
        List<Block> blocks = new ArrayList<>();
        for (Block block = at(bytes, 0); block != null; block = at(bytes, block.end)) {
            blocks.add(block);
        }
        return blocks;
    }

    public static int prefixBytes(byte[] bytes) {
        int end = 0;
        for (Block block = at(bytes, 0); block != null; block = at(bytes, end)) {
            end = block.end;
        }
        return end;
    }

    /** Every sound block, whatever lies between them. */
    static List<Block> sound(byte[] bytes) {
        List<Block> blocks = new ArrayList<>();
        for (int start = 0; start < bytes.length; ) {
            Block block = at(bytes, start);
            if (block != null) {
                blocks.add(block);
            }
            start = block == null ? start + 1 : block.end;
        }
        return blocks;
    }

    private static int checksum(byte[] bytes, int from, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }
}
