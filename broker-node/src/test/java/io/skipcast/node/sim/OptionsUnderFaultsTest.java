package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Persistent sessions with {@code where} and {@code max-rate} hop between brokers that fail. Each burst of messages ends as a
 * fault strikes, so that the newest are being held just then. A payload is its topic, its number, and that number modulo 3.
 */
class OptionsUnderFaultsTest {
    private static final int TOPICS = 3;
    private static final String WHERE = "where=json.2 != 0";

    private final List<Set<Integer>> accepted = new ArrayList<>();
    private final List<Screen> screens = new ArrayList<>();
    private World world;
    private Device publisher;
    private int published;

    static LongStream seeds() {
        long first = Long.getLong("sim.first", 0);
        return LongStream.range(first, first + Long.getLong("sim.seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void eachScreenEndsOnTheNewestThatMatches(long seed) {
        Logs.during(() -> play(seed));
    }

    private void play(long seed) {
        world = new World(seed);
        Scheduler scheduler = world.scheduler;
        world.maxDelayMillis = scheduler.pick(List.of(1.0, 10.0));
        world.grow(2 + scheduler.random.nextInt(3));
        world.options = world.options.withCluster(
                new ClusterOptions(true, 1_500, 5_000, false, world.machines.size() / 2 + 1, false));
        IntStream.range(0, TOPICS).forEach(topic -> accepted.add(new HashSet<>()));
        publisher = new Device(world, "publisher", true).connect(world.broker(0));
        for (int qos = 1; qos <= 2; qos++) {
            screens.addAll(
                    List.of(new Screen(qos, true, 0), new Screen(qos, false, 500), new Screen(qos, true, 2_000)));
        }
        roam();

        Faults faults = new Faults(world);
        for (int round = 0; round < 4; round++) {
            for (int left = scheduler.random.nextInt(80); left > 0; left--) {
                if (publisher.online()) {
                    publish();
                }
                scheduler.runFor(scheduler.delay(60));
            }
            faults.injectAny();
            faults.awaitHealing();
            world.await(
                    "every screen to show the newest",
                    () -> publisher.idle() && screens.stream().allMatch(Screen::isUpToDate));
        }
        assertThat(world.total(Count.MESSAGES_CONFLATED)).isPositive();
    }

    private void publish() {
        int topic = world.scheduler.random.nextInt(TOPICS);
        int number = ++published;
        byte[] payload = (topic + " " + number + " " + number % 3).getBytes(UTF_8);
        publisher.publish(2, () -> InternalMessage.of("t/" + topic, payload, 2, false), outcome -> {
            if (outcome == PublishOutcome.ACCEPTED) {
                accepted.get(topic).add(number);
            }
        });
    }

    private void roam() {
        List<SimulatedBroker> ready =
                world.lives().stream().filter(SimulatedBroker::ready).toList();
        if (!ready.isEmpty()) {
            if (publisher.connection.closed) {
                publisher.dial(world.scheduler.pick(ready));
            }
            for (Screen screen : screens) {
                if (world.scheduler.chance(screen.device.connection.closed ? 0.2 : 0.03)) {
                    screen.dialedMillis = world.scheduler.millis();
                    screen.onThisConnection = new int[TOPICS];
                    screen.device.dial(world.scheduler.pick(ready));
                }
            }
        }
        world.scheduler.after(100, this::roam);
    }

    private final class Screen implements Device.Observer {
        final Device device;
        long dialedMillis;
        int[] onThisConnection = new int[TOPICS];

        private final int qos;
        private final boolean filtered;
        private final int intervalMillis;
        private final Set<Integer> had = new HashSet<>();
        private final int[] shown = new int[TOPICS];

        Screen(int qos, boolean filtered, int intervalMillis) {
            this.qos = qos;
            this.filtered = filtered;
            this.intervalMillis = intervalMillis;
            device = new Device(world, "screen " + qos + " " + intervalMillis, true);
            device.receiveMaximum = world.scheduler.pick(List.of(1, 20));
            device.observer = this;
            dialedMillis = world.scheduler.millis();
            String rate = intervalMillis == 0 ? "" : "max-rate=" + 1_000.0 / intervalMillis;
            String query = filtered ? WHERE + "&" + rate : rate;
            OptionsTest.subscribe(device.connect(world.broker(1)), "t/#", qos, query, world);
        }

        boolean isUpToDate() {
            return IntStream.range(0, TOPICS)
                    .allMatch(topic -> accepted.get(topic).stream()
                            .filter(number -> !filtered || number % 3 != 0)
                            .allMatch(
                                    number -> number <= shown[topic] && (intervalMillis > 0 || had.contains(number))));
        }

        @Override
        public void received(
                Device same, SimulatedConnection from, InternalMessage message, DeliveryOptions grant, boolean again) {
            String[] parts = new String(message.payload(), UTF_8).split(" ");
            int topic = Integer.parseInt(parts[0]);
            int number = Integer.parseInt(parts[1]);
            Checker.check(!filtered || number % 3 != 0, () -> device + " got " + number + ", which does not match");
            Checker.check(
                    qos == 1 || world.mayRefuse || number > shown[topic],
                    () -> device + " got " + number + " after " + shown[topic]);
            // A QoS 2 message that is sent again is not marked here, and as many as were in flight may be.
            int resent = qos == 2 ? device.receiveMaximum : 0;
            onThisConnection[topic] += again ? 0 : 1;
            Checker.check(
                    (long) (onThisConnection[topic] - 1 - resent) * intervalMillis
                            <= world.scheduler.millis() - dialedMillis,
                    () -> device + " got more than its rate");
            had.add(number);
            shown[topic] = number;
        }
    }
}
