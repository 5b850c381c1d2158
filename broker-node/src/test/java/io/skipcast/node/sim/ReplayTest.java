package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.coordinator.TopicDetail;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.session.TopicSubscriptions;
import io.skipcast.node.stats.Count;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The join between history and live, on real nodes, against a model of Kafka and of the bridge. */
class ReplayTest {
    private static final long FIRST_SEED = Long.getLong("sim.first", 0);
    private static final long SEEDS = Long.getLong("sim.seeds", 20);

    private final Map<String, Long> totals = new TreeMap<>();

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void aSubscriberWithACursorGetsEachRecordOnceAndInOrderUnderFaults() {
        PrintStream console = System.err;
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        try {
            for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
                try {
                    play(seed);
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError("With -Dsim.first=" + seed + " -Dsim.seeds=1: " + e.getMessage(), e);
                }
            }
        } finally {
            System.setErr(console);
        }
        System.out.println(SEEDS + " seeds: " + totals);
        assertThat(totals)
                .allSatisfy((what, total) ->
                        assertThat(total > 0 || SEEDS < 20).as(what).isTrue());
    }

    @Test
    void subscriptionsWithCursorsCountForTheTopicsThatTheyMatch() {
        World world = new World(1).grow(2);
        world.histories.add(new ModelHistory(world, 0, "a", 1));
        addPartition(world, world.histories.get(0));
        Stream.of("a/1", "a/1", "a/#", "a/2")
                .forEach(filter -> new Resumer(world, List.of(filter), false, false).restless = false);
        world.scheduler.runFor(10_000);

        List<TopicDetail> answer = new ArrayList<>();
        world.broker(0).run(() -> world.broker(0).node.inspector().topic("a/1", answer::add));
        world.await("the topic", () -> !answer.isEmpty());
        assertThat(answer.get(0).placement().subscriptions()).isEqualTo(new TopicSubscriptions(3, 2, 1, 0, 0));
    }

    private void play(long seed) {
        World world = new World(seed);
        Scheduler scheduler = world.scheduler;
        world.maxDelayMillis = scheduler.pick(List.of(1.0, 10.0, 40.0));
        world.clientQueueBytes = scheduler.pick(List.of(16 << 10, 64 << 10, 16 << 20));
        world.options = world.options.withRouting(new RoutingOptions(
                scheduler.pick(List.of(1, 2)),
                scheduler.pick(List.of(0L, 1L << 20)),
                16L << 20,
                scheduler.pick(List.of(0L, 2_000L))));
        world.grow(2 + scheduler.random.nextInt(3));
        world.options = world.options.withCluster(
                new ClusterOptions(true, 1_500, 5_000, false, world.machines.size() / 2 + 1, false));
        world.histories.add(new ModelHistory(world, 0, "a", 1));
        world.histories.add(new ModelHistory(world, 1, "b", 0));
        Stream.of(0, 0, 1).forEach(id -> addPartition(world, world.histories.get(id)));
        AtomicBoolean producing = new AtomicBoolean(true);
        produce(world, producing, seed % 3 == 0);
        List<Resumer> subscribers = new ArrayList<>();
        Stream.of("a/1", "a/1", "a/#", "a/#", "b/2", "+/3", "#", "a/0 +/0 b/1", "a/never")
                .forEach(filters -> subscribers.add(new Resumer(world, List.of(filters.split(" ")), false, false)));
        subscribers.add(new Resumer(world, List.of("a/#"), true, false));
        subscribers.add(new Resumer(world, List.of("a/#"), false, true));
        subscribers.add(new Resumer(world, List.of("#"), true, true));

        Faults faults = new Faults(world);
        for (int left = 3; left > 0; left--) {
            scheduler.runFor(scheduler.random.nextInt(3_000));
            faults.injectAny();
        }
        addPartition(world, world.histories.get(0));
        faults.awaitHealing();
        scheduler.runFor(2_000);
        producing.set(false);
        subscribers.forEach(subscriber -> subscriber.restless = false);
        world.await(
                "every cursor to come to the end", () -> subscribers.stream().allMatch(Resumer::isAtEnd));

        for (Resumer subscriber : subscribers) {
            totals.merge("received", (long) subscriber.received, Long::sum);
            totals.merge("gaps", (long) subscriber.gaps, Long::sum);
        }
        Stream.of(
                        Count.MESSAGES_REPLAYED,
                        Count.MESSAGES_FILTERED,
                        Count.MESSAGES_CONFLATED,
                        Count.SUBSCRIBERS_FELL_BEHIND)
                .forEach(count -> totals.merge(count.name(), world.total(count), Long::sum));
    }

    private static void addPartition(World world, ModelHistory history) {
        history.first.raise(ModelHistory.LOG, history.partitions.size(), 0);
        history.partitions.add(new ArrayList<>());
        new ModelBridge(world, history, history.partitions.size() - 1);
    }

    private static void produce(World world, AtomicBoolean producing, boolean withRetention) {
        Scheduler scheduler = world.scheduler;
        if (producing.get()) {
            scheduler.pick(world.histories).append();
            if (withRetention && scheduler.chance(0.002)) {
                scheduler.pick(world.histories).deleteOldest();
            }
            scheduler.after(scheduler.delay(20), () -> produce(world, producing, withRetention));
        }
    }
}
