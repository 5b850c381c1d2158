package io.skipcast.node.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MessageQueueTest {
    private static final int WEIGHT = item("a", 0).message.weight();

    private final Stats stats = new Stats();

    @Test
    void keepsOnlyTheLatestValueOfATopicThatAsksForIt() {
        MessageQueue<MessageQueue.Item> backlog = backlog(budget(100, 1_000, Overflow.KEEP_LATEST));

        Stream.of(item("p", 1), item("a", 2), item("a", 3), item("p", 4)).forEach(backlog::offer);

        assertThat(values(backlog)).containsExactly(2, 3, 4);
        assertThat(stats.get(Drop.SUPERSEDED)).isEqualTo(1);
    }

    @Test
    void refusesWhatDoesNotFitWhenThePolicyIsToDisconnect() {
        MessageQueue<MessageQueue.Item> backlog = backlog(budget(2, 1_000, Overflow.DISCONNECT));

        assertThat(Stream.of(item("p", 1), item("p", 2), item("p", 3)).map(backlog::offer))
                .containsExactly(true, true, false);
        assertThat(values(backlog)).containsExactly(1, 2);
    }

    @Test
    void aFullBrokerTakesFromTheLongQueueAndSparesTheShortOne() {
        QueueBudget budget = budget(1_000, 20, Overflow.DROP_OLDEST);
        MessageQueue<MessageQueue.Item> slow = backlog(budget);
        MessageQueue<MessageQueue.Item> healthy = backlog(budget);

        IntStream.range(0, 100).forEach(i -> slow.offer(item("a", i)));
        IntStream.range(0, 3).forEach(i -> healthy.offer(item("a", i)));

        assertThat(values(healthy)).containsExactly(0, 1, 2);
        assertThat(values(slow)).hasSizeLessThanOrEqualTo(20).endsWith(99);
        assertThat(stats.get(Drop.BROKER_QUEUES_FULL)).isEqualTo(100 - slow.size());
    }

    @Test
    void aMessageIsChargedOnceHoweverManyQueuesHoldIt() {
        QueueBudget budget = budget(1_000, 1_000, Overflow.DROP_OLDEST);
        InternalMessage large = InternalMessage.of("a", new byte[50_000], 1, false);
        List<MessageQueue<MessageQueue.Item>> queues =
                Stream.generate(() -> backlog(budget)).limit(10).toList();

        queues.forEach(queue -> queue.offer(new MessageQueue.Item(large, DeliveryOptions.of(1, false, 0))));
        assertThat(budget.usedBytes()).isBetween(50_000L, 52_000L);

        queues.forEach(queue -> queue.dropAll(Drop.SESSION_ENDED));
        assertThat(budget.usedBytes()).isZero();
    }

    /** The limits are in messages, and the policy is that of the topic p. */
    private QueueBudget budget(int client, int broker, Overflow overflow) {
        return new QueueBudget(
                (long) client * WEIGHT, (long) broker * WEIGHT, List.of(new QueueBudget.Rule("p", overflow)), stats);
    }

    private static MessageQueue<MessageQueue.Item> backlog(QueueBudget budget) {
        return new MessageQueue<>(budget, true, (dropped, reason) -> {});
    }

    private static MessageQueue.Item item(String topic, int value) {
        return new MessageQueue.Item(
                InternalMessage.of(topic, new byte[] {(byte) value}, 1, false), DeliveryOptions.of(1, false, 0));
    }

    private static List<Integer> values(MessageQueue<MessageQueue.Item> backlog) {
        List<Integer> values = new ArrayList<>();
        backlog.forEach(item -> values.add((int) item.message.payload()[0]));
        return values;
    }
}
