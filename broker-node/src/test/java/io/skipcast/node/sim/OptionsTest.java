package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.coordinator.TopicDetail;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.session.TopicSubscriptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code where} and {@code max-rate}, case by case, in virtual time. Payloads are those of {@link PlainOptions}. */
class OptionsTest {
    private final World world = new World(3);
    private Device publisher;

    @Test
    void aPayloadIsParsedOnceAndOnlyIfSomeoneAsks() {
        start(1);
        List<Device> screens = IntStream.range(0, 30)
                .mapToObj(i -> subscribe(device("s" + i, i % 7 == 0), i < 20 ? "t" : "+", "where=json.0 > " + i % 3))
                .toList();
        Device plain = device("plain", false).subscribe("#", 1);
        publish("t", "1", "2", "3");
        publish("no/where", "4");

        assertThat(world.total(Count.PAYLOADS_PARSED)).isEqualTo(3);
        assertThat(world.total(Count.MESSAGES_FILTERED)).isEqualTo(30);
        assertThat(plain.inbox).containsExactly("1", "2", "3", "4");
        for (int i = 0; i < screens.size(); i++) {
            assertThat(screens.get(i).inbox).isEqualTo(List.of("1", "2", "3").subList(i % 3, 3));
        }
    }

    @Test
    void whatWhereLeavesOutIsNotStored() {
        start(1);
        Device away = subscribe(device("s", true), "t", "where=json.0 = 7");
        away.disconnect(true);
        world.scheduler.runFor(100);
        long before = world.broker(0).node.status().storedBytes();
        IntStream.range(0, 50).forEach(i -> publish("t", i + " " + "x".repeat(2_000)));

        assertThat(world.broker(0).node.status().storedBytes() - before).isLessThan(10_000);
        assertThat(world.broker(0).node.clients("q", 1).get(0).queuedMessages()).isEqualTo(1);
    }

    @Test
    void aTopicCountsTheAbsentOfEveryCohortUntilTheyReturn() {
        start(1);
        List<Device> away = IntStream.range(0, 3)
                .mapToObj(i -> subscribe(device("s" + i, true), "t", "where=json.0 = " + i))
                .toList();
        away.forEach(device -> device.disconnect(true));
        world.scheduler.runFor(100);
        away.get(0).connect(world.broker(0));

        List<TopicDetail> answer = new ArrayList<>();
        world.broker(0).run(() -> world.broker(0).node.inspector().topic("t", answer::add));
        world.await("the topic", () -> !answer.isEmpty());
        assertThat(answer.get(0).placement().subscriptions()).isEqualTo(new TopicSubscriptions(3, 3, 0, 0, 2));
    }

    @Test
    void storedMessagesKeepTheOptionsUnderWhichTheyWereTaken() {
        start(1);
        Device screen = subscribe(device("s", true), "t", "where=json.0 < 3");
        screen.stalled = true;
        screen.receiveMaximum = 1;
        screen.connect(world.broker(0));
        publish("t", "1", "2", "3");
        subscribe(screen, "t", "where=json.0 > 4");
        publish("t", "0", "5");
        screen.stalled = false;
        screen.inbox.clear();
        screen.connect(world.broker(0));
        world.scheduler.runFor(500);

        assertThat(screen.inbox).containsExactly("1", "2", "5");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachTopicIsPacedByItselfAndEndsOnTheNewestThatMatches(boolean persistent) {
        start(1);
        publisher.publish(InternalMessage.of("a", "0".getBytes(UTF_8), 1, true));
        publisher.publish(InternalMessage.of("c", "9".getBytes(UTF_8), 1, true));
        Device screen = subscribe(device("s", persistent), "+", "max-rate=0.2&where=json.0 != 9");
        publish("a", "1", "2", "9");
        publish("b", "3");
        world.scheduler.runFor(4_000);
        assertThat(screen.inbox).containsExactly("0", "3");

        world.scheduler.runFor(12_000);
        assertThat(screen.inbox).containsExactly("0", "3", "2");
        assertThat(world.total(Count.MESSAGES_CONFLATED)).isEqualTo(1);
        assertThat(world.broker(0).queues.usedBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHeldMessageOutlivesItsConnectionAndItsBroker(boolean underARule) {
        world.overflowRules = underARule ? List.of(new QueueBudget.Rule("t", Overflow.KEEP_LATEST)) : List.of();
        start(3);
        Device screen = new Device(world, "s", true).connect(world.broker(1));
        subscribe(screen, "t", "max-rate=0.01").subscribe("plain", 2);
        publish("t", "1", "2", "3");
        publish("plain", "later");
        world.replicate().scheduler.runFor(1_000);
        world.broker(1).kill();
        world.converge();
        screen.connect(world.broker(2));
        world.scheduler.runFor(1_000);

        assertThat(screen.inbox).containsExactly("1", "later", "3");
    }

    @Test
    void aReturningClientGetsOnlyTheNewestOfItsBacklog() {
        start(1);
        Device screen = subscribe(device("s", true), "t", "max-rate=0.1");
        screen.disconnect(true);
        IntStream.rangeClosed(1, 300).forEach(i -> publisher.publish("t", "" + i));
        screen.connect(world.broker(0));
        world.scheduler.runFor(1_000);

        assertThat(screen.inbox).containsExactly("300");
        assertThat(world.broker(0).node.clients("q", 1).get(0).queuedMessages()).isZero();
    }

    @Test
    void ofOverlappingFiltersTheFastestThatMatchesCounts() {
        start(1);
        Device screen = subscribe(subscribe(device("s", false), "#", "max-rate=1"), "t", "where=json.0 = 3");
        publish("t", "1", "2", "3");
        assertThat(screen.inbox).containsExactly("1", "3");

        world.scheduler.runFor(3_000);
        assertThat(screen.inbox).containsExactly("1", "3");
    }

    @Test
    void aHeldMessageFollowsNeitherANewerOneNorTheEndOfItsSubscription() {
        start(1);
        IntStream.range(0, 5).forEach(i -> device("crowd" + i, false).subscribe("a", 1));
        Device screen = subscribe(subscribe(device("s", false), "a", "max-rate=1"), "b", "max-rate=1");
        publish("a", "1", "2");
        publish("b", "3", "4");
        screen.unsubscribe(Filter.parse("b"));
        screen.subscribe("a", 1);
        publish("a", "5");
        world.scheduler.runFor(3_000);

        // With no rate left, "2" is due at the next tick, unless "5" comes first.
        assertThat(screen.inbox).isIn(List.of("1", "3", "5"), List.of("1", "3", "2", "5"));
    }

    @Test
    void withNoRoomTheRateGivesWayAndNotTheNewest() {
        world.clientQueueBytes = 8_000;
        start(1);
        Device screen = subscribe(device("s", false), "#", "max-rate=0.1");
        for (int round = 0; round < 3; round++) {
            for (int topic = 0; topic < 40; topic++) {
                publisher.publish("t/" + topic, topic + " " + round);
            }
        }
        assertThat(world.broker(0).queues.usedBytes()).isBetween(1L, 4_000L);
        world.scheduler.runFor(25_000);

        assertThat(world.total(Count.MESSAGES_UNPACED)).isPositive();
        assertThat(screen.inbox)
                .containsAll(
                        IntStream.range(0, 40).mapToObj(topic -> topic + " 2").toList());
        assertThat(world.broker(0).queues.usedBytes()).isZero();
    }

    @Test
    void aForbiddenMessageThatMatchesTakesNoPacketId() {
        forbid("secret");
        start(1);
        retain("secret", "7");
        retain("t", "7");
        Device screen = subscribe(device("s", true), "+", "where=json.0 = 7");
        publish("secret", "7");
        publish("t", "7");

        assertThat(screen.packetIds).containsExactly(1, 2);
        assertThat(world.total(Drop.NOT_AUTHORIZED)).isEqualTo(2);
        assertThat(world.broker(0).node.clients("q", 1).get(0).queuedMessages()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aForbiddenMessageIsNotPaced(boolean persistent) {
        forbid("secret");
        start(1);
        Device screen = subscribe(device("s", persistent), "+", "max-rate=0.1");
        publish("secret", "1", "2");

        assertThat(screen.inbox).isEmpty();
        assertThat(world.broker(0).queues.usedBytes()).isZero();
        assertThat(world.total(Drop.NOT_AUTHORIZED)).isEqualTo(2);
    }

    @Test
    void aHeldMessageKeepsNoFinishedOnesOfARuleInMemory() {
        world.overflowRules = List.of(new QueueBudget.Rule("#", Overflow.KEEP_LATEST));
        start(1);
        subscribe(device("s", true), "paced/+", "max-rate=0.01").subscribe("plain", 1);
        publish("paced/quiet", "1", "2");
        IntStream.range(0, 20).forEach(i -> Stream.of("paced/busy", "plain").forEach(topic -> publish(topic, "" + i)));
        world.scheduler.runFor(500);

        assertThat(world.broker(0).node.clients("q", 1).get(0).queuedMessages()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHeldMessageDoesNotHideTheRetainedOneOfALaterSubscription(boolean persistent) {
        start(1);
        Device screen = subscribe(device("s", persistent), "t", "max-rate=0.2");
        publish("t", "0", "1");
        screen.unsubscribe(Filter.parse("t"));
        world.scheduler.runFor(50);
        retain("t", "2");
        subscribe(screen, "t", "max-rate=0.2");
        world.scheduler.runFor(12_000);

        assertThat(screen.inbox).containsExactly("0", "2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewWhereDecidesOnWhatIsHeld(boolean persistent) {
        start(1);
        Device screen = subscribe(device("s", persistent), "+", "max-rate=0.2&where=json.0 < 5");
        List.of("a", "b", "c").forEach(topic -> publish(topic, "0"));
        publish("a", "1");
        publish("b", "1");
        publish("c", "3");
        retain("a", "7");
        subscribe(screen, "+", "max-rate=0.2&where=json.0 > 2");
        world.scheduler.runFor(12_000);

        assertThat(screen.inbox).containsExactly("0", "0", "0", "7", "3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoredMessageStaysUntilItsReplacementAtQos0IsSent(boolean sent) {
        start(1);
        Device screen = subscribe(device("s", true), "t", "max-rate=0.2");
        publish("t", "1", "2");
        Stream.of("3", "4").forEach(text -> publisher.post(InternalMessage.of("t", text.getBytes(UTF_8), 0, false)));
        world.scheduler.runFor(sent ? 6_000 : 500);
        screen.connect(world.broker(0));
        world.scheduler.runFor(6_000);

        assertThat(screen.inbox).containsExactly("1", sent ? "4" : "2");
    }

    @Test
    void aFasterRateAppliesAtOnce() {
        start(1);
        Device screen = subscribe(device("s", false), "+", "max-rate=0.001");
        publish("held", "1", "2");
        publish("quiet", "3");
        subscribe(screen, "+", "max-rate=1");
        publish("quiet", "4");
        assertThat(screen.inbox).containsExactly("1", "3");

        world.scheduler.runFor(1_100);
        assertThat(screen.inbox).containsExactly("1", "3", "2", "4");
    }

    @Test
    void aMessageWithNoPositionDoesNotReplaceAHeldRecord() {
        List<String> records = startWithHistory();
        Device screen = replay(retained("a/0", "retained"));
        records.add("a/1");
        world.scheduler.runFor(1_000);
        publish("a/1", "older", "direct");
        records.add("a/2");
        world.scheduler.runFor(12_000);

        assertThat(screen.inbox).containsExactly("retained", "0 0 0", "direct", "0 0 1");
    }

    @Test
    void withACursorTheRetainedMessageCountsAsTheFirst() {
        startWithHistory();
        Device screen = replay(retained("a/1", "retained"));
        publish("a/1", "live");
        assertThat(screen.inbox).containsExactly("retained");

        world.scheduler.runFor(5_100);
        assertThat(screen.inbox).containsExactly("retained", "live");
    }

    @Test
    void aForbiddenMessageDoesNotStartACursorsInterval() {
        forbid("a/secret");
        startWithHistory();
        Device screen = replay(retained("a/secret", "retained"));
        publish("a/secret", "live");
        publish("a/1", "open");

        assertThat(screen.inbox).containsExactly("open");
    }

    static Device subscribe(Device device, String filter, int qos, String query, World world) {
        boolean[] done = {false};
        device.subscribe(
                new SubscribeOptions(
                        Filter.parse(filter), qos, false, false, SubscribeOptions.SendRetained.ALWAYS, 0, query),
                () -> done[0] = true);
        world.await("SUBACK", () -> done[0]);
        return device;
    }

    private Device subscribe(Device device, String filter, String query) {
        return subscribe(device, filter, 1, query, world);
    }

    private void start(int brokers) {
        world.grow(brokers);
        publisher = device("publisher", false);
    }

    /** Returns the topics of the history's records, to which a test adds. */
    private List<String> startWithHistory() {
        ModelHistory history = new ModelHistory(world, 0, "a", 1);
        history.first.raise(ModelHistory.LOG, 0, 0);
        history.partitions.add(new ArrayList<>());
        world.histories.add(history);
        start(1);
        new ModelBridge(world, history, 0);
        return history.partitions.get(0);
    }

    /** Subscribes as {@code /sse} does on a route with replay. */
    private Device replay(InternalMessage retained) {
        Device screen = device("s", false);
        ReplayRequest request = new ReplayRequest(
                List.of("a/#"), new Start.Live(), DeliveryOptions.of(1, false, 0), false, "max-rate=0.2");
        ReplayHandle[] handle = {null};
        ReplayListener listener = new ReplayListener() {
            @Override
            public void opened(String cursor) {
                screen.connection.send(core -> {
                    handle[0].sendRetained(List.of(retained));
                    handle[0].start();
                });
            }

            @Override
            public void failed(ReplayFailure failure) {
                throw new AssertionError(failure);
            }

            @Override
            public void progressed(String cursor) {}
        };
        screen.connection.send(core -> handle[0] = core.replay(request, listener));
        world.scheduler.runFor(500);
        return screen;
    }

    private void forbid(String forbidden) {
        world.rights = new OfflineRights() {
            @Override
            public boolean mayRead(String clientId, String user, String topic) {
                return !topic.equals(forbidden);
            }
        };
    }

    private void retain(String topic, String payload) {
        publisher.publish(retained(topic, payload));
    }

    private static InternalMessage retained(String topic, String payload) {
        return InternalMessage.of(topic, payload.getBytes(UTF_8), 1, true);
    }

    private Device device(String clientId, boolean persistent) {
        return new Device(world, clientId, persistent).connect(world.broker(0));
    }

    private void publish(String topic, String... payloads) {
        Stream.of(payloads).forEach(payload -> publisher.publish(topic, payload));
        world.scheduler.runFor(50);
    }
}
