package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.client.AckKind;
import io.skipcast.node.history.ReplayOptions;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.session.SessionOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What waits for a client that is away: all of it is kept, once, until a limit refuses more or a rule drops some. */
class BacklogsTest {
    private static final int WEIGHT =
            InternalMessage.of("a", new byte[1], 1, false).weight();

    private static final DeliveryOptions SHARED =
            DeliveryOptions.of(SubscribeOptions.to(Filter.parse("$share/g/jobs"), 1));

    private final World world = new World(5);
    private Device publisher;

    @Test
    void aBacklogFarLargerThanAQueueIsDeliveredWholeAndItsDiskIsGivenBack() {
        world.clientQueueBytes = 10_000;
        start(3);
        Device subscriber = away("s", 1, "t");
        List<String> sent = publish("t", 2_000, 1_000);

        assertThat(collect(subscriber, 2)).isEqualTo(sent);
        world.await("the disks to empty", () -> diskBytes() < 300_000);
    }

    @Test
    void aBroadcastIsStoredOnceAndNoMoveOrDrainMultipliesIt() {
        start(3);
        List<Device> subscribers =
                IntStream.range(0, 30).mapToObj(i -> away("s" + i, 1, "t")).toList();
        List<String> sent = publish("t", 300, 1_000);
        for (int drains = 0; drains < 5; drains++) {
            Machine machine = world.machines.get(drains % 3);
            machine.life().drain();
            world.await("the drain", () -> machine.life() == null).converge().start(machine);
            world.replicate();
        }
        for (Device subscriber : subscribers) {
            subscriber.stalled = true;
            subscriber.connect(world.broker(0)).connect(world.broker(2)).disconnect(true);
            world.scheduler.runFor(50);
            subscriber.inbox.clear();
            subscriber.stalled = false;
        }
        world.scheduler.runFor(10_000);

        assertThat(diskBytes()).isLessThan(3 * 300_000);
        assertThat(subscribers)
                .allSatisfy(subscriber -> assertThat(collect(subscriber, 1)).isEqualTo(sent));
    }

    @Test
    void atTheLimitNewMessagesAreRefusedAndTheRestGoesOn() {
        world.options = world.options.withStorage(World.storage(500_000, 8_000, 20_000, 1_000));
        start(2);
        Device subscriber = away("hoarder", 1, "t");
        Device live = new Device(world, "live", false).connect(world.broker(1)).subscribe("other", 1);
        publisher.publish(retained("kept", "old"));
        publisher.publish(retained("gone", "old"));
        List<String> accepted = new ArrayList<>();
        String log = Logs.during(() -> {
            for (String next = "0";
                    publisher.publish("t", next) == PublishOutcome.ACCEPTED;
                    next = accepted.size() + "m".repeat(1_000)) {
                accepted.add(next);
            }
            world.scheduler.runFor(31_000);
        });

        assertThat(log).contains("that it may (limits.disk)", "hoarder");
        assertThat(accepted).hasSizeBetween(350, 500);
        assertThat(List.of(
                        publisher.publish("other", "m"),
                        publisher.publish(retained("kept", "new")),
                        publisher.publish(retained("gone", ""))))
                .containsOnly(PublishOutcome.ACCEPTED);
        assertThat(live.inbox).containsExactly("m");
        assertThat(collect(subscriber, 0)).isEqualTo(accepted);
        world.await("room", () -> diskBytes() < 300_000).scheduler.runFor(1_000);
        assertThat(publisher.publish("t", "again")).isEqualTo(PublishOutcome.ACCEPTED);
    }

    @ParameterizedTest
    @CsvSource({"1, this broker's", "0, a standby's"})
    void aFullFileSystemIsNotBlamedOnTheLimit(int full, String whose) {
        start(2);
        away("hoarder", 1, "t");

        String log = Logs.during(() -> {
            world.broker(full).machine.disk.fileSystemBytes = -1_000_000;
            world.scheduler.runFor(35_000);
        });

        assertThat(publisher.publish("t", "m")).isEqualTo(PublishOutcome.STORAGE_FULL);
        assertThat(log)
                .contains("of the 0 bytes", whose + " storage is full (limited by its file system)")
                .doesNotContain("storage is full (limits.disk)");
    }

    @Test
    void aRuleDropsOnlyItsOwnMessagesAndNoneIsPushedOutByWhatTheSessionMayNotRead() {
        world.clientQueueBytes = 3L * WEIGHT;
        world.overflowRules = List.of(new QueueBudget.Rule("+", Overflow.DROP_OLDEST));
        world.rights = new OfflineRights() {
            @Override
            public boolean mayRead(String clientId, String user, String topic) {
                return !topic.equals("x");
            }
        };
        start(1);
        Device subscriber = away("s", 0, "#");
        publisher.publish("no/rule", "kept");
        IntStream.range(0, 5).forEach(i -> publisher.publish("a", "" + i));
        IntStream.range(0, 5).forEach(i -> publisher.publish("x", "" + i));

        assertThat(collect(subscriber, 0)).containsExactly("kept", "2", "3", "4");
        assertThat(world.total(Drop.CLIENT_QUEUE_FULL)).isEqualTo(2);
    }

    @Test
    void keepLatestLeavesOneValueForEachTopicAcrossACrash() {
        world.overflowRules = List.of(new QueueBudget.Rule("price/#", Overflow.KEEP_LATEST));
        start(3);
        Device subscriber = away("s", 2, "price/#");
        publisher.publish("price/a", "a1");
        publisher.publish("price/b", "b1");
        world.broker(2).kill();
        world.converge();
        publisher.publish("price/a", "a2");

        assertThat(collect(subscriber, 0)).containsExactly("b1", "a2");
    }

    @Test
    void endSessionTellsTheClientOfItsGap() {
        world.clientQueueBytes = 3L * WEIGHT;
        world.overflowRules = List.of(new QueueBudget.Rule("a", Overflow.END_SESSION));
        start(1);
        Device subscriber = away("s", 0, "a");
        IntStream.range(0, 5).forEach(i -> publisher.publish("a", "" + i));

        assertThat(collect(subscriber, 0)).isEmpty();
        assertThat(subscriber.sessionPresent).isFalse();
        assertThat(world.total(Count.SESSIONS_OVERFLOWED)).isEqualTo(1);
    }

    @Test
    void whenTwoCopiesOfASessionMeetItGetsTheMessagesOfBoth() {
        world.options = world.options.withCluster(new ClusterOptions(true, 1_500, 5_000, true, 1, false));
        start(3);
        world.partition(List.of(world.machines.get(2)), 30_000);
        world.scheduler.runFor(28_000);
        away("s", 0, "t");
        publisher.publish("t", "here");
        Device subscriber = away("s", 2, "t");
        new Device(world, "p2", false).connect(world.broker(2)).publish("t", "there");
        world.await("all three", () -> world.converged() && world.lives().size() == 3);

        assertThat(collect(subscriber, 1)).containsExactly("here", "there");
    }

    @Test
    void theJobsOfAWorkerWhoseSessionEndsGoToAnother() {
        start(2);
        Device dead = new Device(world, "dead", true);
        dead.expirySeconds = 5;
        dead.stalled = true;
        dead.connect(world.broker(1)).subscribe("$share/g/jobs", 1);
        List<String> jobs = publish("jobs", 30, 1);
        Device other =
                new Device(world, "other", false).connect(world.broker(0)).subscribe("$share/g/jobs", 1);
        dead.disconnect(false);
        world.scheduler.runFor(7_000);

        assertThat(other.inbox).isEqualTo(jobs);
    }

    @Test
    void storedJobsThatAreGivenBackWaitUntilTheNextWorkerHasRoom() {
        start(2);
        Device first = new Device(world, "first", true);
        List<InternalMessage> held = new ArrayList<>();
        first.stalled = true;
        first.observer = new Device.Observer() {
            @Override
            public void received(
                    Device device,
                    SimulatedConnection connection,
                    InternalMessage message,
                    DeliveryOptions grant,
                    boolean duplicate) {
                held.add(message);
            }
        };
        first.connect(world.broker(0)).subscribe("$share/g/jobs", 1);
        List<String> jobs = publish("jobs", 10, 1);
        Device next = away("next", 1, "$share/g/jobs");
        first.unsubscribe(Filter.parse("$share/g/jobs"));
        world.scheduler.runFor(500);
        fillDiskOfSecondBroker();
        IntStream.range(0, jobs.size())
                .forEach(i -> first.connection.send(core -> core.returnStored(held.get(i), SHARED, i + 1)));

        assertThat(collectOnceThereIsRoom(next)).containsExactlyInAnyOrderElementsOf(jobs);
        first.inbox.clear();
        assertThat(collect(first, 0)).isEmpty();
    }

    @Test
    void aJobThatACleanSessionGivesBackWaitsUntilTheNextWorkerHasRoom() {
        start(2);
        Device next = away("next", 1, "$share/g/jobs");
        fillDiskOfSecondBroker();
        publisher.connection.send(core -> core.returnShared(
                InternalMessage.of("jobs", "job".getBytes(StandardCharsets.UTF_8), 1, false), SHARED));

        assertThat(collectOnceThereIsRoom(next)).containsExactly("job");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSubscriberGetsEveryRetainedMessageThoughTheyFillItsQueueManyTimes(boolean persistent) {
        world.clientQueueBytes = 20L * WEIGHT;
        start(3);
        List<String> values = IntStream.range(0, 500).mapToObj(i -> "v" + i).toList();
        values.forEach(value -> publisher.publish(retained("r/" + value, value)));
        Device subscriber =
                new Device(world, "s", persistent).connect(world.broker(1)).subscribe("#", 1);
        assertThat(subscriber.inbox).hasSizeLessThan(50);
        if (persistent) {
            subscriber.connect(world.broker(2));
        }
        world.scheduler.runFor(5_000);

        assertThat(Set.copyOf(subscriber.inbox)).isEqualTo(Set.copyOf(values));
    }

    @Test
    void willsHaveALimitAndAWithdrawnOneMakesRoom() {
        world.options = world.options.withSessions(new SessionOptions(
                100,
                100,
                100,
                Long.MAX_VALUE,
                25_000,
                10_000,
                SessionOptions.Spreading.DEFAULTS,
                ReplayOptions.DEFAULTS));
        start(1);
        List<Device> clients = IntStream.range(0, 3)
                .mapToObj(i -> new Device(world, "c" + i, false))
                .toList();
        for (Device client : clients) {
            client.will = serial -> new Will(InternalMessage.of("w", new byte[10_000], 0, false), 0, Will.UNLIMITED);
            client.connect(world.broker(0));
        }
        assertThat(clients.get(2).dismissal()).isEqualTo(DisconnectReason.WILLS_FULL);

        clients.get(0).disconnect(true);
        world.scheduler.runFor(100);

        assertThat(clients.get(2).connect(world.broker(0)).online()).isTrue();
    }

    @Test
    void anAcknowledgementOfTheWrongKindEndsTheConnectionAndLosesNothing() {
        start(1);
        Device subscriber =
                new Device(world, "s", true).connect(world.broker(0)).subscribe("t", 1);
        subscriber.stalled = true;
        publisher.publish("t", "m");
        subscriber.connection.send(core -> core.storedAcknowledged(AckKind.PUBREC, 1));
        world.scheduler.runFor(100);

        assertThat(subscriber.dismissal()).isEqualTo(DisconnectReason.PROTOCOL_ERROR);
        assertThat(collect(subscriber, 0)).containsExactly("m", "m");
    }

    private void fillDiskOfSecondBroker() {
        away("filler", 1, "fill");
        world.machines.get(1).disk.full = true;
        assertThat(publisher.publish("fill", "refused")).isEqualTo(PublishOutcome.STORAGE_FULL);
    }

    private List<String> collectOnceThereIsRoom(Device worker) {
        long refusals = world.total(Drop.STORAGE_FULL);
        world.scheduler.runFor(3_000);
        assertThat(world.total(Drop.STORAGE_FULL)).isGreaterThan(refusals);
        world.machines.get(1).disk.full = false;
        world.scheduler.runFor(3_000);
        return collect(worker, 1);
    }

    private void start(int brokers) {
        publisher = new Device(world.grow(brokers), "publisher", false).connect(world.broker(0));
    }

    private Device away(String clientId, int broker, String filter) {
        Device subscriber =
                new Device(world, clientId, true).connect(world.broker(broker)).subscribe(filter, 1);
        subscriber.disconnect(true);
        world.scheduler.runFor(100);
        return subscriber;
    }

    private List<String> publish(String topic, int count, int bytes) {
        List<String> payloads =
                IntStream.range(0, count).mapToObj(i -> i + "m".repeat(bytes)).toList();
        payloads.forEach(
                payload -> assertThat(publisher.publish(topic, payload)).isEqualTo(PublishOutcome.ACCEPTED));
        return payloads;
    }

    private List<String> collect(Device subscriber, int broker) {
        subscriber.connect(world.broker(broker));
        world.scheduler.runFor(2_000);
        return subscriber.inbox;
    }

    private long diskBytes() {
        return world.machines.stream()
                .mapToLong(machine -> machine.disk.bytes())
                .sum();
    }

    private static InternalMessage retained(String topic, String payload) {
        return InternalMessage.of(topic, payload.getBytes(StandardCharsets.UTF_8), 1, true);
    }
}
