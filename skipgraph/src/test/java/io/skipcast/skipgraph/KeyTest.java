package io.skipcast.skipgraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyTest {
    private static final List<Key> ASCENDING = Stream.of(
                    "", "00", "0000", "01", "01ff", "01ff00", "02", "7f", "80", "ff", "ffff")
            .map(hex -> Key.of(HexFormat.of().parseHex(hex)))
            .toList();

    @Test
    void orderIsUnsignedAndLexicographic() {
        assertThat(ASCENDING).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void rangesHoldJustTheKeysThatTheyName() {
        for (Key named : ASCENDING) {
            for (Key key : ASCENDING) {
                assertThat(KeyRange.exactly(named).contains(key))
                        .as("%s is %s", key, named)
                        .isEqualTo(key.equals(named));
                assertThat(KeyRange.prefix(named).contains(key))
                        .as("%s under %s", key, named)
                        .isEqualTo(key.startsWith(named));
            }
        }
    }

    @Test
    void aBackwardRangeIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> new KeyRange(ASCENDING.get(2), ASCENDING.get(1)));
    }

    @Test
    void aKeySharesNoArrayWithItsCaller() {
        byte[] bytes = {'a', 0};
        Key key = Key.of(bytes);

        bytes[0] = 'b';
        key.bytes()[0] = 'c';

        assertThat(key).hasToString("a\\x00");
    }
}
