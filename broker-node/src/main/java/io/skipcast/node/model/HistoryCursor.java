package io.skipcast.node.model;

import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The next offset that a subscriber needs, in each partition of each history that its filters cover. As text it is URL-safe
 * Base64 of a version, the offsets, and a checksum that catches a cursor which was cut or mistyped. It is not signed, since
 * it grants nothing.
 */
public final class HistoryCursor implements Start {
    /** Makes the text begin with a letter. */
    private static final int VERSION = 1;

    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    private final int[] histories;
    private final Offsets[] offsets;

    /** The arrays run in parallel. The cursor shows the offsets as they change. */
    public HistoryCursor(int[] histories, Offsets[] offsets) {
        this.histories = histories;
        this.offsets = offsets;
    }

    /** Throws an {@link IllegalArgumentException} if the text is not a cursor. */
    public static HistoryCursor parse(String text) {
        byte[] bytes = Base64.getUrlDecoder().decode(text);
        try {
            WireReader in = new WireReader(bytes);
            in.expect(in.readByte() == VERSION, "an unknown version");
            int count = in.readCount();
            HistoryCursor cursor = new HistoryCursor(new int[count], new Offsets[count]);
            for (int i = 0; i < count; i++) {
                cursor.histories[i] = readId(in);
                cursor.offsets[i] = Offsets.readFrom(in);
            }
            in.expect(checksum(bytes, bytes.length - in.remaining()) == readId(in), "a wrong checksum");
            in.expectEnd();
            return cursor;
        } catch (MalformedException e) {
            throw new IllegalArgumentException("not a cursor: " + e.getMessage(), e);
        }
    }

    /** Null if the cursor does not name that history. */
    public @Nullable Offsets in(int history) {
        for (int i = 0; i < histories.length; i++) {
            if (histories[i] == history) {
                return offsets[i];
            }
        }
        return null;
    }

    /** The text, made with the help of a buffer that is used again for each message. */
    public String encode(WireWriter scratch) {
        scratch.clear();
        scratch.writeByte(VERSION).writeVarLong(histories.length);
        for (int i = 0; i < histories.length; i++) {
            writeId(scratch, histories[i]);
            offsets[i].writeTo(scratch);
        }
        writeId(scratch, checksum(scratch.array(), scratch.size()));
        return BASE64.encodeToString(Arrays.copyOf(scratch.array(), scratch.size()));
    }

    @Override
    public String toString() {
        return encode(new WireWriter());
    }

    static void writeId(WireWriter out, int id) {
        out.writeByte(id >>> 24).writeByte(id >>> 16).writeByte(id >>> 8).writeByte(id);
    }

    static int readId(WireReader in) {
        return in.readByte() << 24 | in.readByte() << 16 | in.readByte() << 8 | in.readByte();
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
