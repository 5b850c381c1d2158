package io.skipcast.server.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayoutTest {
    @Test
    void subscribersFollowExactlyTheStreamsThatTheirFiltersMatch() {
        for (int shape = 0; shape < 7 * 7 * 7 * 2; shape++) {
            check(new Layout(1 + shape % 7, 1 + shape / 7 % 7, 1 + shape / 49 % 7, shape >= 343));
        }
    }

    private static void check(Layout layout) {
        int[] audiences = new int[layout.streams()];
        for (int subscriber = 0; subscriber < layout.subscribers(); subscriber++) {
            Set<Integer> filters = new HashSet<>();
            for (int i = 0; i < layout.filtersOf(subscriber); i++) {
                assertThat(filters.add(layout.filter(subscriber, i)))
                        .as("%s", layout)
                        .isTrue();
            }
            Set<Integer> slots = new HashSet<>();
            for (int stream = 0; stream < layout.streams(); stream++) {
                int slot = layout.slot(subscriber, stream);
                if (filters.contains(Layout.ALL_TOPICS) || filters.contains(stream % layout.topics())) {
                    audiences[stream]++;
                    assertThat(slot)
                            .as("%s", layout)
                            .isBetween(0, layout.slots() - 1)
                            .matches(slots::add);
                } else {
                    assertThat(slot).as("%s", layout).isEqualTo(-1);
                }
            }
        }
        int[] promised = IntStream.range(0, layout.streams())
                .map(stream -> layout.audienceOf(stream % layout.topics()))
                .toArray();
        assertThat(audiences).as("%s", layout).isEqualTo(promised);
        assertThat(IntStream.range(0, layout.publishers())
                        .map(layout::streamsOf)
                        .sum())
                .isEqualTo(layout.streams());
    }
}
