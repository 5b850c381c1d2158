package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.broker.Message;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes the user properties of one message after another. Those from one source begin alike, as the records of a Kafka
 * partition do up to their offset, and that beginning is not encoded again. Confined to one thread at a time.
 */
public final class UserPropertyEncoder {
    /** Each partition has an encoder, which must not stay as large as its largest message. */
    private static final int MAX_KEPT_BYTES = 2 << 10;

    private PacketWriter out = new PacketWriter(128);

    /** The last message's names and values, by turns. The first {@code known} of them count. */
    private String[] texts = {};

    /** Where each of those ends in {@code out}. */
    private int[] ends = {};

    private int known;

    public byte[] encode(List<Message.UserProperty> pairs) {
        int count = 2 * pairs.size();
        if (count > texts.length) {
            texts = Arrays.copyOf(texts, count);
            ends = Arrays.copyOf(ends, count);
        }
        int same = 0;
        while (same < Math.min(known, count) && textOf(pairs, same).equals(texts[same])) {
            same++;
        }
        out.truncate(same == 0 ? 0 : ends[same - 1]);
        for (known = same; known < count; known++) {
            if (isName(known)) {
                out.writeByte(Property.USER_PROPERTY.id());
            }
            texts[known] = textOf(pairs, known);
            ends[known] = out.writeString(texts[known]).size();
        }
        byte[] encoded = out.toBytes();
        if (encoded.length > MAX_KEPT_BYTES) {
            forget();
        }
        return encoded;
    }

    private void forget() {
        out = new PacketWriter(128);
        texts = new String[0];
        ends = new int[0];
        known = 0;
    }

    private static String textOf(List<Message.UserProperty> pairs, int index) {
        Message.UserProperty pair = pairs.get(index / 2);
        return isName(index) ? pair.name() : pair.value();
    }

    private static boolean isName(int index) {
        return index % 2 == 0;
    }
}
