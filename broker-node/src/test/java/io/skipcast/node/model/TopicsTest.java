package io.skipcast.node.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicsTest {
    @ParameterizedTest
    @CsvSource({
        "a/#, a, true",
        "a/#, a/b/c, true",
        "a/#, ab, false",
        "a/+, a, false",
        "a/+, a/, true",
        "+/+, /a, true",
        "+, /a, false",
        "a/+/#, a/b, true",
        "'#', $SYS/a, false",
        "+/a, $SYS/a, false",
        "$SYS/#, $SYS/a, true",
        "a, a/, false",
        "a/b, a, false"
    })
    void matchesAsTheSpecificationSays(String filter, String topic, boolean expected) {
        assertThat(Topics.matches(filter, topic)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "a#",
                "a/#/b",
                "a+",
                "+a/b",
                "a\0",
                "a/\uD800",
                "$share/g",
                "$share//a",
                "$share/\uD800/a",
                "$share/g/",
                "$share/+/a"
            })
    void refusesABadFilter(String filter) {
        assertThatIllegalArgumentException().isThrownBy(() -> Filter.parse(filter));
    }

    @Test
    void takesAWholeSurrogatePair() {
        assertThat(Filter.parse("a/\uD83D\uDE00/#").pattern()).isEqualTo("a/\uD83D\uDE00/#");
    }

    @Test
    void theTreeFindsExactlyTheFiltersThatMatch() {
        Random random = new Random(1);
        FilterTree<String> tree = new FilterTree<>();
        Set<String> filters = new HashSet<>();
        for (int step = 0; step < 5_000; step++) {
            String filter = path(random, "a", "b", "", "$c", "+") + (random.nextInt(4) == 0 ? "/#" : "");
            if (filters.add(filter)) {
                tree.computeIfAbsent(filter, absent -> "to be replaced");
                tree.put(filter, filter);
                assertThat(tree.computeIfAbsent(filter, absent -> "not used")).isEqualTo(filter);
            } else {
                filters.remove(filter);
                tree.remove(filter);
            }
            String topic = path(random, "a", "b", "", "$c");
            List<String> found = new ArrayList<>();
            tree.match(topic, found);
            assertThat(found)
                    .as(topic)
                    .containsExactlyInAnyOrderElementsOf(filters.stream()
                            .filter(f -> Topics.matches(f, topic))
                            .toList());
        }
        filters.forEach(tree::remove);
        assertThat(tree.isEmpty()).isTrue();
    }

    private static String path(Random random, String... levels) {
        return random.ints(1 + random.nextInt(3), 0, levels.length)
                .mapToObj(i -> levels[i])
                .collect(Collectors.joining("/"));
    }
}
