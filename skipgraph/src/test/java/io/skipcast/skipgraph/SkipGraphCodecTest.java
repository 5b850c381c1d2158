package io.skipcast.skipgraph;

import static io.skipcast.skipgraph.Cluster.decode;
import static io.skipcast.skipgraph.Cluster.encode;
import static io.skipcast.skipgraph.Cluster.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.skipcast.skipgraph.Messages.Answer;
import io.skipcast.skipgraph.Messages.Link;
import io.skipcast.skipgraph.Messages.Linked;
import io.skipcast.skipgraph.Messages.Multicast;
import io.skipcast.skipgraph.Messages.Query;
import io.skipcast.skipgraph.Messages.Scan;
import io.skipcast.skipgraph.Messages.Unlink;
import io.skipcast.skipgraph.Messages.Unlinked;
import io.skipcast.wire.MalformedException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SkipGraphCodecTest {
    static List<SkipGraphMessage> messages() {
        Position low = Position.of(Key.EMPTY, Long.MIN_VALUE, 1);
        Position high = Position.of(key("z".repeat(130)), -1, 1L << 40);
        List<Span> spans = List.of(new Span(low, Position.below(key("a"))), new Span(high, Position.END));
        return List.of(
                new Link(low, 15),
                new Linked(low, 2, List.of(high, Position.END)),
                new Unlink(low, 0, high),
                new Unlinked(high, 3),
                new Scan(-5, Long.MAX_VALUE, new Query(Integer.MAX_VALUE), 1, 2, 300, spans),
                new Scan(5, 6, new Multicast(new byte[] {1, -1}), 3, 4, 0, spans),
                new Answer(7, 1, 2, 3, true, List.of(key("a"), Key.EMPTY)));
    }

    @ParameterizedTest
    @MethodSource("messages")
    void roundTrips(SkipGraphMessage message) {
        assertThat(decode(encode(message))).usingRecursiveComparison().isEqualTo(message);
    }

    @ParameterizedTest
    @MethodSource("messages")
    void refusesEveryOtherLength(SkipGraphMessage message) {
        byte[] bytes = encode(message);
        for (int length = 0; length <= bytes.length + 1; length++) {
            byte[] resized = Arrays.copyOf(bytes, length);
            if (length != bytes.length) {
                assertThatIllegalArgumentException().isThrownBy(() -> decode(resized));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("messages")
    void aFlippedBitIsRefusedOrReadsAsTheMessageThatEncodesSo(SkipGraphMessage message) {
        byte[] original = encode(message);
        for (int bit = 0; bit < original.length * Byte.SIZE; bit++) {
            byte[] bytes = original.clone();
            bytes[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            try {
                assertThat(encode(decode(bytes))).isEqualTo(bytes);
            } catch (IllegalArgumentException e) {
                assertThat(e).isInstanceOf(MalformedException.class);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "09, type 9 is unknown",
        "8100, padded",
        "07ffffffffffffffffff01, too long",
        "06ffffffff07, a length of",
        "070100000000ffffffff07, a length of",
        "07010000000200, truncation flag is 2",
        "010000, key has no owner",
        "010200000000000000000110, level is 16",
        "02020000000000000000010000, fit no levels",
        "03020000000000000000010002000000000000000001, points backwards",
        "0500000000000000000101000000010000, span is empty"
    })
    void namesTheFault(String hex, String fault) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> decode(HexFormat.of().parseHex(hex)))
                .withMessageContaining(fault);
    }
}
