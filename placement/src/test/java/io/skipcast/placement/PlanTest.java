package io.skipcast.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanTest {
    private static final Decision SPREAD = new Decision(Mode.DISTRIBUTED, DecidedBy.THRESHOLD, 2);

    private final TopicPlan hot = new TopicPlan(
            "hot/é", SPREAD, List.of(new Share("a", 300, 300, 100), new Share("b", 100, 100, 250)), 400, 0.4, 0.2);
    private final Plan plan = new Plan(
            7, new Plan.Basis(1000, 250, 0.2, DecidedBy.GUARD), Map.of("a", 1, "b", 1, "c", 2, "d", 0), List.of(hot));

    @Test
    void clientsOfANamedTopicFollowItsWeights() {
        Map<String, Long> counts = tally(4000, i -> plan.brokerFor(hot.topic(), Plan.clientHash("client-" + i)));

        assertThat(counts).containsOnlyKeys("a", "b");
        assertThat(counts.get("a")).isCloseTo(3000, withinPercentage(4));
    }

    @Test
    void anUnnamedTopicHasOneBrokerChosenByThePlansWeights() {
        Map<String, Long> counts = tally(4000, i -> plan.brokerFor("t" + i, i));

        assertThat(counts).containsOnlyKeys("a", "b", "c");
        assertThat(counts.get("c")).isCloseTo(2000, withinPercentage(5));
        assertThat(tally(50, i -> plan.brokerFor("cold", i)).keySet())
                .containsExactlyElementsOf(plan.placement("cold").brokers());
        assertThat(plan.placement("cold").mode().label()).isEqualTo("aggregated");
        assertThat(plan.placement("cold").decidedBy().label()).isEqualTo("guard");
    }

    @Test
    void aBrokerThatLeftIsSkippedAndNobodyElseMoves() {
        for (int i = 0; i < 200; i++) {
            String before = plan.brokerFor("t" + i, i);
            String after =
                    plan.brokerFor("t" + i, i, broker -> !broker.equals("a")).orElseThrow();
            assertThat(after).isIn(before.equals("a") ? List.of("b", "c") : List.of(before));
            assertThat(plan.brokerFor(hot.topic(), i, broker -> !broker.equals("a")))
                    .contains("b");
        }
        assertThat(plan.brokerFor(hot.topic(), 1, "d"::equals)).contains("d");
        assertThat(plan.brokerFor(hot.topic(), 1, broker -> false)).isEmpty();
    }

    @Test
    void aBrokerLearnsItsSurplusAndWhereToSendIt() {
        assertThat(hot.moves("b", 250, 250)).isEqualTo(Map.of("a", 150));
        assertThat(hot.moves("b", 250, 20)).isEqualTo(Map.of("a", 20));
        assertThat(hot.moves("b", 120, 120)).isEqualTo(Map.of("a", 20));
        assertThat(hot.moves("c", 50, 50)).isEqualTo(Map.of("a", 50));
        assertThat(hot.moves("a", 900, 900))
                .as("growth since the plan is no surplus")
                .isEmpty();
    }

    @Test
    void aCrowdFollowsThePlanUpToItsShareAndThenSpills() {
        Spillover spillover = new Spillover(plan);
        Function<Integer, String> answer = i ->
                spillover.brokerFor("crowd", i, broker -> !broker.equals("d")).orElseThrow();

        assertThat(tally(63, answer)).containsOnlyKeys(plan.brokerFor("crowd", 0));
        assertThat(tally(3000, answer).values())
                .hasSize(3)
                .allSatisfy(count -> assertThat(count).isBetween(900L, 1100L));
    }

    @Test
    void aCrowdIsNoticedAmongMoreTopicsThanCanBeRemembered() {
        Spillover spillover = new Spillover(plan);
        Map<String, Long> crowd = tally(200, i -> {
            IntStream.range(0, 100).forEach(other -> spillover.brokerFor(i + "/" + other, 0, broker -> true));
            return spillover.brokerFor("crowd", i, broker -> true).orElseThrow();
        });

        assertThat(crowd).hasSize(4);
        assertThat(spillover.trackedTopics()).isEqualTo(Spillover.TRACKED_TOPICS);
    }

    @Test
    void aReportListsNamedTopicsHoweverSmallAndCountsThoseItLeavesOut() {
        List<TopicLoad> topics =
                new ArrayList<>(List.of(new TopicLoad(hot.topic(), 1, 1), new TopicLoad("x".repeat(2000), 50, 0)));
        IntStream.range(0, 300).forEach(i -> topics.add(new TopicLoad("t" + i, 2, 0)));

        LoadReport report = LoadReport.summarise("a", 9, topics, plan);

        assertThat(report.topics())
                .hasSize(LoadReport.LARGEST_TOPICS + 1)
                .contains(topics.get(0))
                .doesNotContain(topics.get(1));
        assertThat(report.subscribers()).isEqualTo(660);
        assertThat(report.pinned()).isEqualTo(10);
    }

    @Test
    void aPlansCodecIsStrict() {
        assertStrict(plan, Plan::encode, Plan::decode);
    }

    @Test
    void aReportsCodecIsStrict() {
        LoadReport report =
                new LoadReport("a", 70_000, 3, List.of(new TopicLoad("é/1", 500, 2), new TopicLoad("é/2", 1, 0)));

        assertStrict(report, LoadReport::encode, LoadReport::decode);
    }

    @Test
    void hugeLengthsAreRefusedWithoutTakingMemory() {
        WireWriter manyBrokers = new WireWriter()
                .writeVarLong(1)
                .writeVarLong(1)
                .writeVarLong(0)
                .writeVarLong(100)
                .writeVarLong(Fields.fractionBits(1))
                .writeVarLong(0);
        byte[] plan = manyBrokers.writeVarLong(Integer.MAX_VALUE).toByteArray();
        byte[] report =
                new WireWriter().writeVarLong(1).writeVarLong(Integer.MAX_VALUE).toByteArray();

        assertThatIllegalArgumentException().isThrownBy(() -> Plan.decode(plan)).withMessageContaining("a length of");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LoadReport.decode(report))
                .withMessageContaining("a length of");
    }

    /** Any change to the bytes is either refused, or is the one spelling of another value. */
    private static <T> void assertStrict(T value, Function<T, byte[]> encode, Function<byte[], T> decode) {
        byte[] bytes = encode.apply(value);
        assertThat(decode.apply(bytes)).isEqualTo(value);
        assertThatIllegalArgumentException().isThrownBy(() -> decode.apply(Arrays.copyOf(bytes, bytes.length + 1)));
        for (int at = 0; at < bytes.length; at++) {
            byte[] cut = Arrays.copyOf(bytes, at);
            assertThatIllegalArgumentException().isThrownBy(() -> decode.apply(cut));
            for (int flip = 1; flip < 256; flip++) {
                byte[] changed = bytes.clone();
                changed[at] ^= (byte) flip;
                try {
                    assertThat(encode.apply(decode.apply(changed))).isEqualTo(changed);
                } catch (IllegalArgumentException refused) {
                    assertThat(refused.getMessage()).isNotBlank();
                }
            }
        }
    }

    private static Map<String, Long> tally(int times, Function<Integer, String> answer) {
        return IntStream.range(0, times).boxed().collect(Collectors.groupingBy(answer, Collectors.counting()));
    }
}
