package io.skipcast.placement;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads untrusted bytes. A value has one spelling, and memory is taken only for bytes that are really there. */
final class WireReader {
    private final ByteBuffer in;

    WireReader(byte[] bytes, int expectedFormat) {
        in = ByteBuffer.wrap(bytes);
        long format = number();
        Require.that(format == expectedFormat, "unknown format %d; this broker reads %d", format, expectedFormat);
    }

    long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            Require.that(in.hasRemaining(), "the bytes end early");
            byte next = in.get();
            value |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                Require.that(next != 0 || shift == 0, "a number is padded");
                return value;
            }
        }
        throw new IllegalArgumentException("a number has more than 63 bits");
    }

    int count() {
        return atMost(Integer.MAX_VALUE, "count");
    }

    double fraction() {
        double value = Double.longBitsToDouble(number());
        Require.that(value <= 1, "a fraction is %s", value);
        return value;
    }

    <T> T choice(List<T> options) {
        return options.get(atMost(options.size() - 1, "choice"));
    }

    String text() {
        int length = atMost(3 * Require.MAX_NAME_CHARS, "name length");
        Require.that(length <= in.remaining(), "the bytes end early");
        ByteBuffer utf8 = in.slice(in.position(), length);
        in.position(in.position() + length);
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(utf8).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("a name is not UTF-8", e);
        }
    }

    <T> List<T> list(int maxSize, Supplier<T> readItem) {
        List<T> items = new ArrayList<>();
        for (int left = atMost(maxSize, "list size"); left > 0; left--) {
            items.add(readItem.get());
        }
        return items;
    }

    void requireEnd() {
        Require.that(!in.hasRemaining(), "%d bytes are left over", in.remaining());
    }

    private int atMost(int limit, String what) {
        long value = number();
        Require.that(value <= limit, "a %s of %d is over the limit of %d", what, value, limit);
        return (int) value;
    }
}
