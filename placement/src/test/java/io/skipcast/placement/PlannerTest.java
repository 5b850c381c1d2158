package io.skipcast.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PlannerTest {
    /** With 300 subscribers a broker, the threshold is 0.183. */
    private static final Costs SLOW_FAN_OUT = new Costs(1, 0.01);

    @ParameterizedTest
    @EnumSource(StandardPolicy.class)
    void brokersEndEvenAndAtRestThroughAnyChange(StandardPolicy policy) {
        for (int seed = 0; seed < 12; seed++) {
            try {
                churn(policy, new SplittableRandom(seed));
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
            }
        }
    }

    private static void churn(StandardPolicy policy, SplittableRandom random) {
        int size = random.nextInt(2, 9);
        int topics = 1 << random.nextInt(7);
        Cluster cluster = new Cluster(size, policy, new Costs(1, 0.001 * (1 << random.nextInt(6))))
                .connectInTurn(WhatIf.zipf(topics, size * 500L, random.nextDouble(1.5)));
        for (int round = 0; round < 8; round++) {
            String topic = "t" + random.nextInt(topics);
            switch (random.nextInt(5)) {
                case 0 -> cluster.join("new" + round);
                case 1 -> cluster.arrive(topic, random.nextInt(800));
                case 2 -> cluster.add("b0", topic, 0, random.nextInt(400));
                case 3 -> cluster.addUnplaced("b0", random.nextInt(400));
                default -> {
                    if (size > 2) {
                        cluster.kill("b" + --size);
                    }
                }
            }
            cluster.settle();
            cluster.assertEven();
            assertThat(cluster.step(1)).isZero();
        }
    }

    @Test
    void aSmallTopicGathersRoundItsPinnedSubscribers() {
        Cluster cluster = new Cluster(3, StandardPolicy.THRESHOLD, Costs.PAPER);
        cluster.add("b0", "t", 0, 3);
        cluster.add("b1", "t", 2, 0);

        cluster.settle();

        assertThat(cluster.holdings("t")).containsExactly(5, 0, 0);
    }

    @Test
    void popularTopicsSpreadAndTheOthersGather() {
        Cluster cluster = zipfCluster();

        assertThat(cluster.holdings("t0")).allSatisfy(held -> assertThat(held).isBetween(1700, 2150));
        assertThat(cluster.plan.placement("t0").mode()).isEqualTo(Mode.DISTRIBUTED);
        for (int topic = 4; topic < 100; topic++) {
            assertThat(cluster.holdings("t" + topic))
                    .filteredOn(held -> held > 0)
                    .hasSize(1);
        }
    }

    @Test
    void aNewBrokerFillsUpAndLittleElseMoves() {
        Cluster cluster = zipfCluster();
        cluster.join("b4");

        assertThat(cluster.settle()).isBetween(7_200, 8_800);
        cluster.assertEven();
    }

    @Test
    void movesThatTakeManyPlansAreNotUndoneOrRepeated() {
        Cluster cluster = zipfCluster();
        cluster.join("b4");

        assertThat(cluster.settle(0.2, 60)).isBetween(7_200, 8_800);
        cluster.assertEven();
    }

    @Test
    void aLeaderWithNoPlanLeavesWellPlacedSubscribersAlone() {
        Cluster cluster = zipfCluster();
        cluster.plan = Plan.even(cluster.plan.weights().keySet());

        assertThat(cluster.settle()).isZero();
    }

    @Test
    void arrivalsThatFollowThePlanAreNotMovedAgain() {
        Cluster cluster = zipfCluster();
        cluster.arrive("t0", 500);
        cluster.arrive("t50", 50);

        assertThat(cluster.settle()).isZero();
    }

    @Test
    void aTopicGathersWhereMostOfItSits() {
        Cluster cluster = new Cluster(2, StandardPolicy.THRESHOLD, Costs.PAPER);
        cluster.add("b0", "x", 100, 0);
        cluster.add("b1", "x", 400, 0);
        cluster.add("b0", "y", 450, 0);
        cluster.add("b1", "y", 50, 0);

        assertThat(cluster.settle()).isEqualTo(150);
        assertThat(cluster.holdings("x")).containsExactly(0, 500);
    }

    @Test
    void aBrokerFullOfPinnedClientsGetsNoOthers() {
        Cluster cluster = new Cluster(3, StandardPolicy.THRESHOLD, Costs.PAPER).connectInTurn(WhatIf.zipf(50, 2000, 1));
        cluster.addUnplaced("b0", 5000);
        cluster.settle();

        assertThat(cluster.loads().get(0)).isEqualTo(5000);
        assertThat(cluster.loads().subList(1, 3))
                .allSatisfy(load -> assertThat(load).isBetween(900, 1100));
    }

    @Test
    void aNearlyEmptyClusterDoesNotSplitATinyTopic() {
        Cluster cluster =
                new Cluster(3, StandardPolicy.THRESHOLD, new Costs(0.2, 0.005)).connectInTurn(new long[] {10});
        cluster.settle();

        assertThat(cluster.holdings("t0")).containsExactlyInAnyOrder(10, 0, 0);
    }

    @Test
    void aTopicHoveringAtTheThresholdDoesNotFlapButOneThatCrossesSwitches() {
        Planner planner = new Planner(StandardPolicy.BARE_THRESHOLD);
        Plan plan = null;
        List<Mode> modes = new ArrayList<>();
        // The threshold lies at 164.5 of the 900 subscribers.
        for (int size : new int[] {160, 170, 158, 175, 220, 160, 170, 155, 120}) {
            List<LoadReport> reports = List.of(
                    new LoadReport("a", 300, 0, List.of(new TopicLoad("t", size, 0))),
                    new LoadReport("b", 300, 0, List.of()),
                    new LoadReport("c", 300, 0, List.of()));
            plan = planner.plan(plan, reports, new Costs(size % 4 == 0 ? 1.02 : 0.98, 0.01));
            modes.add(plan.placement("t").mode());
        }

        assertThat(modes.subList(0, 4)).containsOnly(Mode.AGGREGATED);
        assertThat(modes.subList(4, 8)).containsOnly(Mode.DISTRIBUTED);
        assertThat(modes.get(8)).isEqualTo(Mode.AGGREGATED);
        assertThat(plan.version()).isEqualTo(9);
    }

    @Test
    void aTopicsOwnCostGivesItItsOwnThreshold() {
        List<LoadReport> reports = new Cluster(3, StandardPolicy.THRESHOLD, Costs.PAPER)
                .connectInTurn(new long[] {450, 450})
                .reports();

        Plan plan = new Planner(StandardPolicy.THRESHOLD).plan(null, reports, Costs.PAPER, Map.of("t0", 0.01));

        assertThat(plan.placement("t0").threshold()).isCloseTo(0.1828, within(1e-4));
        assertThat(plan.placement("t0").popularity()).isEqualTo(0.5);
        assertThat(plan.placement("t0").mode()).isEqualTo(Mode.DISTRIBUTED);
        assertThat(plan.placement("t1").threshold()).isEqualTo(1);
        assertThat(plan.placement("t1").mode()).isEqualTo(Mode.AGGREGATED);
    }

    @ParameterizedTest
    @CsvSource({"THRESHOLD, THRESHOLD", "BARE_THRESHOLD, THRESHOLD", "BEST_WIDTH, POLICY", "DISTRIBUTE, POLICY"})
    void aTopicThatNobodyUsesIsNotGuarded(StandardPolicy policy, DecidedBy decidedBy) {
        Cluster cluster = new Cluster(3, policy, new Costs(1, 0.02));
        cluster.add("b0", "t", 1, 0);

        assertThat(cluster.replan().placement("unused").decidedBy()).isEqualTo(decidedBy);
    }

    @Test
    void aPluginsPolicyIsFollowedWithinTheClustersSize() {
        WidthPolicy plugin = (topic, subscribers, model) -> new Decision(Mode.DISTRIBUTED, DecidedBy.POLICY, 99);
        Cluster cluster = new Cluster(3, plugin, SLOW_FAN_OUT);
        cluster.add("b0", "t", 900, 0);
        cluster.settle();

        assertThat(cluster.holdings("t")).containsExactly(300, 300, 300);
    }

    @ParameterizedTest
    @CsvSource({"3000, 10", "12000, 1"})
    void topicsTooManyToNameAreKeptEvenByTheirWeights(int topics, int each) {
        Cluster cluster = new Cluster(4, StandardPolicy.THRESHOLD, Costs.PAPER);
        IntStream.range(0, topics).forEach(topic -> cluster.arrive("t" + topic, each));
        int all = topics * each;
        cluster.addUnplaced("b0", all / 4);
        cluster.settle();
        cluster.assertEven();

        cluster.join("b4");

        assertThat(cluster.settle()).isLessThan((int) (1.3 * all / 4));
        cluster.assertEven();
    }

    @Test
    void reportsAndPlansStaySmallWithAMillionTopics() {
        List<String> brokers = List.of("a", "b", "c", "d", "e");
        List<LoadReport> reports = new ArrayList<>();
        for (String broker : brokers) {
            Stream<TopicLoad> topics = IntStream.range(0, 200_000)
                    .mapToObj(i -> new TopicLoad(broker + "/" + i, i == 150_000 ? 9000 : 1, 0));
            reports.add(LoadReport.summarise(broker, 0, topics::iterator, Plan.even(brokers)));
        }

        Plan plan = new Planner(StandardPolicy.THRESHOLD).plan(null, reports, Costs.PAPER);

        assertThat(reports.get(0).encode()).hasSizeLessThan(4_000);
        assertThat(plan.encode()).hasSizeLessThan(48_000);
        assertThat(plan.subscribers()).isEqualTo(5 * 208_999);
        assertThat(plan.placement("c/150000").subscribers()).isEqualTo(9000);
    }

    @Test
    void theOrderOfReportsDoesNotMatterButEachBrokerReportsOnce() {
        Planner planner = new Planner(StandardPolicy.THRESHOLD);
        List<LoadReport> reports = zipfCluster().reports();
        List<LoadReport> reversed = new ArrayList<>(reports);
        Collections.reverse(reversed);

        assertThat(planner.plan(null, reversed, Costs.PAPER)).isEqualTo(planner.plan(null, reports, Costs.PAPER));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> planner.plan(null, List.of(reports.get(0), reports.get(0)), Costs.PAPER))
                .withMessageContaining("'b0' appears twice");
    }

    private static Cluster zipfCluster() {
        Cluster cluster =
                new Cluster(4, StandardPolicy.THRESHOLD, Costs.PAPER).connectInTurn(WhatIf.zipf(100, 40_000, 1));
        cluster.settle();
        return cluster;
    }
}
