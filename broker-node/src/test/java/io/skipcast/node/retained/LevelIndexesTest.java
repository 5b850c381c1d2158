package io.skipcast.node.retained;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.Topics;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LevelIndexesTest {
    private final NavigableSet<String> topics = new TreeSet<>();
    private final LevelIndexes indexes = new LevelIndexes(topics);
    private final Random random = new Random(1);

    @Test
    void anIndexMissesNoMatchWhileTopicsComeAndGo() {
        List<String> shapes = List.of("+/%s", "+/%s/#", "+/+/%s", "%s/+/%s", "+/%s/+/%s", "+/%s/%s/+");
        IntStream.range(0, 1_000).forEach(i -> add(anyTopic()));
        int matches = 0;
        for (int round = 0; round < 600; round++) {
            for (int i = 0; i < 30; i++) {
                add(anyTopic());
            }
            for (int i = 0; i < 5; i++) {
                Optional.ofNullable(topics.ceiling(anyTopic())).ifPresent(this::remove);
            }
            String pattern = shapes.get(round % shapes.size()).formatted(anyLevel(), anyLevel());
            String after = random.nextBoolean() ? "" : anyTopic();

            Optional<List<String>> candidates = indexes.candidates(pattern, after, 0);

            if (candidates.isPresent()) {
                List<String> expected = matching(pattern, topics.tailSet(after, false));
                assertThat(matching(pattern, candidates.get())).as(pattern).isEqualTo(expected);
                matches += expected.size();
            }
        }
        assertThat(matches).isGreaterThan(1_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 10_000})
    void aFilterLooksAtAFewTopicsHoweverManyThereAre(int devices) {
        IntStream.range(0, devices).forEach(i -> add("site" + i + "/device" + i + "/commands"));

        List<List<String>> answers = IntStream.range(0, devices)
                .mapToObj(i -> indexes.candidates("+/device" + i + "/commands", "", 0))
                .flatMap(Optional::stream)
                .toList();

        assertThat(answers.size()).isGreaterThan(devices * 99 / 100);
        assertThat(answers.stream().mapToInt(List::size).sum()).isBetween(devices, 12 * devices);
    }

    @Test
    void aNinthShapeGetsItsIndexOnceAnotherIsIdle() {
        add("a/b");
        IntStream.rangeClosed(1, 8).forEach(level -> indexes.candidates("+/".repeat(level) + "b", "", 0));
        assertThat(indexes.candidates("a/+/c", "", 0)).isEmpty();

        indexes.dropIdle(601_000);

        assertThat(indexes.candidates("a/+/c", "", 601_000)).isPresent();
    }

    private static List<String> matching(String pattern, Collection<String> topics) {
        return topics.stream().filter(topic -> Topics.matches(pattern, topic)).toList();
    }

    private String anyTopic() {
        return IntStream.rangeClosed(0, 1 + random.nextInt(3))
                .mapToObj(i -> anyLevel())
                .collect(Collectors.joining("/"));
    }

    private String anyLevel() {
        return random.nextInt(20) == 0 ? "" : "n" + random.nextInt(20);
    }

    private void add(String topic) {
        if (topics.add(topic)) {
            indexes.add(topic);
        }
    }

    private void remove(String topic) {
        topics.remove(topic);
        indexes.remove(topic);
    }
}
