package io.skipcast.placement;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.function.Consumer;

/** Writes what {@link WireReader} reads. */
final class WireWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    /** Seven bits a byte, lowest first. */
    WireWriter number(long value) {
        long rest = value;
        for (; rest > 0x7f; rest >>>= 7) {
            out.write((int) (rest & 0x7f) | 0x80);
        }
        out.write((int) rest);
        return this;
    }

    WireWriter fraction(double value) {
        return number(Double.doubleToLongBits(Math.abs(value)));
    }

    WireWriter choice(Enum<?> value) {
        return number(value.ordinal());
    }

    WireWriter text(String value) {
        byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
        number(bytes.length);
        out.writeBytes(bytes);
        return this;
    }

    <T> void list(Collection<T> items, Consumer<T> writeItem) {
        number(items.size());
        items.forEach(writeItem);
    }

    byte[] toBytes() {
        return out.toByteArray();
    }
}
