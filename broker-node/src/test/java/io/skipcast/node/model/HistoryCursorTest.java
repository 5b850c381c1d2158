package io.skipcast.node.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Random;
import org.junit.jupiter.api.Test;

class HistoryCursorTest {

    @Test
    void readsWhatItWrites() {
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            Offsets offsets = new Offsets();
            for (int left = random.nextInt(20); left > 0; left--) {
                offsets.raise(random.nextInt(5) - 2, random.nextInt(30), random.nextLong() >>> 1 + random.nextInt(63));
            }
            String text = new HistoryCursor(new int[] {-7, 8}, new Offsets[] {new Offsets(), offsets}).toString();

            HistoryCursor read = HistoryCursor.parse(text);
            assertThat(text).matches("[A-Za-z][\\w-]+").isEqualTo(read.toString());
            assertThat(read.in(8).covers(offsets) && offsets.covers(read.in(8))).isTrue();
            assertThat(read.in(9)).isNull();
        }
    }

    /** Subscribers keep cursors, so every later release must read this one. */
    @Test
    void isEncodedAsItAlwaysWas() {
        Offsets offsets = HistoryCursor.parse(sample()).in(1);
        assertThat(offsets.get(2, 0)).isEqualTo(1_000_000);
        assertThat(offsets.get(2, 2)).isEqualTo(999_990);
        assertThat(sample()).isEqualTo("AQEAAAABAQAAAAIDgIl6_4h67Ih6f-TQYQ");
    }

    @Test
    void refusesOneThatIsCutOrMistyped() {
        String text = sample();
        // The last character has bits that Base64 ignores.
        for (int i = 0; i < text.length() - 1; i++) {
            String cut = text.substring(0, i);
            String mistyped = cut + (text.charAt(i) == 'x' ? 'y' : 'x') + text.substring(i + 1);
            assertThatIllegalArgumentException().isThrownBy(() -> HistoryCursor.parse(cut));
            assertThatIllegalArgumentException().isThrownBy(() -> HistoryCursor.parse(mistyped));
        }
    }

    private static String sample() {
        Offsets offsets = new Offsets();
        offsets.raise(2, 0, 1_000_000);
        offsets.raise(2, 2, 999_990);
        return new HistoryCursor(new int[] {1}, new Offsets[] {offsets}).toString();
    }
}
