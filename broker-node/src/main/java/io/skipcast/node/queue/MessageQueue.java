package io.skipcast.node.queue;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Drop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait in memory for one subscriber, oldest first, within the {@link QueueBudget}. When it is full,
 * only a message that may be dropped gives way: one at QoS 0, or one whose rule says so. Confined to one thread.
 */
public final class MessageQueue<T extends MessageQueue.Item> {
    /** For the messages that no rule covers and that may be dropped all the same. */
    private static final QueueBudget.Rule UNRULED = new QueueBudget.Rule("", Overflow.DROP_OLDEST);

    private static final int LOSSLESS = -1;

    private final QueueBudget budget;
    private final int maxDroppedQos;
    private final BiConsumer<T, Drop> onDrop;
    private final List<Line> lines = new ArrayList<>(1);
    private @Nullable Item head;
    private @Nullable Item tail;
    private @Nullable Map<String, Item> latestByTopic;
    private long bytes;
    private int size;

    /** A waiting message. It links itself, so that it can leave the middle of the queue at no cost. */
    public static class Item {
        public final InternalMessage message;
        public final DeliveryOptions options;
        private @Nullable Item previous;
        private @Nullable Item next;
        private @Nullable Line line;
        private @Nullable Item previousInLine;
        private @Nullable Item nextInLine;

        public Item(InternalMessage message, DeliveryOptions options) {
            this.message = message;
            this.options = options;
        }
    }

    /** The items that one rule lets be dropped, oldest first. */
    private static final class Line {
        final QueueBudget.Rule rule;

        @Nullable
        Item first;

        @Nullable
        Item last;

        Line(QueueBudget.Rule rule) {
            this.rule = rule;
        }
    }

    /**
     * @param dropsAnyQos for a subscriber that has no connection to end
     * @param onDrop hears of each item that is dropped, after it has been counted
     */
    public MessageQueue(QueueBudget budget, boolean dropsAnyQos, BiConsumer<T, Drop> onDrop) {
        this(budget, dropsAnyQos ? 2 : 0, onDrop);
    }

    private MessageQueue(QueueBudget budget, int maxDroppedQos, BiConsumer<T, Drop> onDrop) {
        this.budget = budget;
        this.maxDroppedQos = maxDroppedQos;
        this.onDrop = onDrop;
    }

    /** A queue in which no message gives way, at any QoS and under any rule. */
    public static <T extends Item> MessageQueue<T> lossless(QueueBudget budget, BiConsumer<T, Drop> onDrop) {
        return new MessageQueue<>(budget, LOSSLESS, onDrop);
    }

    /** False if there is no room for an item that must not be dropped in silence, and so the subscriber must go. */
    public boolean offer(T item) {
        QueueBudget.Rule rule = ruleFor(item);
        Line line = rule != null && rule.overflow().drops() ? lineOf(rule) : null;
        if (rule != null && rule.overflow() == Overflow.KEEP_LATEST) {
            supersede(item);
        }
        for (Drop limit; head != null && (limit = budget.exceededBy(bytes + item.message.weight())) != null; ) {
            Item victim = line != null && line.first != null ? line.first : anyDroppable();
            if (victim == null) {
                if (latestByTopic != null) {
                    latestByTopic.remove(item.message.topic(), item);
                }
                report(item, limit);
                return line != null;
            }
            drop(victim, limit);
        }
        link(item, line);
        return true;
    }

    /** The oldest item that has not expired. */
    public @Nullable T peek(long nowMillis) {
        while (head != null && head.message.expired(nowMillis)) {
            drop(head, Drop.EXPIRED);
        }
        return head == null ? null : cast(head);
    }

    /** Takes out an item that is in the queue, because it is being sent. */
    public void remove(T item) {
        unlink(item);
    }

    public void dropExpired(long nowMillis) {
        forEach(item -> {
            if (item.message.expired(nowMillis)) {
                drop(item, Drop.EXPIRED);
            }
        });
    }

    public void dropAll(Drop reason) {
        forEach(item -> drop(item, reason));
    }

    /** Visits the items oldest first. The action may remove the item that it is given. */
    public void forEach(Consumer<T> action) {
        Item item = head;
        while (item != null) {
            Item next = item.next;
            action.accept(cast(item));
            item = next;
        }
    }

    public boolean isEmpty() {
        return head == null;
    }

    public int size() {
        return size;
    }

    public long bytes() {
        return bytes;
    }

    private QueueBudget.@Nullable Rule ruleFor(Item item) {
        if (maxDroppedQos == LOSSLESS || item.message.isCoveredByCursors()) {
            return null;
        }
        QueueBudget.Rule rule = budget.rule(item.message.topic());
        return rule == null && item.options.qos(item.message) <= maxDroppedQos ? UNRULED : rule;
    }

    private Line lineOf(QueueBudget.Rule rule) {
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).rule == rule) {
                return lines.get(i);
            }
        }
        lines.add(new Line(rule));
        return lines.get(lines.size() - 1);
    }

    private @Nullable Item anyDroppable() {
        return lines.stream()
                .map(line -> line.first)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private void supersede(Item item) {
        if (latestByTopic == null) {
            latestByTopic = new HashMap<>();
        }
        Item older = latestByTopic.put(item.message.topic(), item);
        if (older != null) {
            drop(older, Drop.SUPERSEDED);
        }
    }

    private void drop(Item item, Drop reason) {
        unlink(item);
        report(item, reason);
    }

    private void report(Item item, Drop reason) {
        budget.stats().add(reason, 1);
        onDrop.accept(cast(item), reason);
    }

    private void link(Item item, @Nullable Line line) {
        item.previous = tail;
        if (tail == null) {
            head = item;
        } else {
            tail.next = item;
        }
        tail = item;
        if (line != null) {
            item.line = line;
            item.previousInLine = line.last;
            if (line.last == null) {
                line.first = item;
            } else {
                line.last.nextInLine = item;
            }
            line.last = item;
        }
        bytes += item.message.weight();
        budget.charge(item.message, size++ == 0);
    }

    private void unlink(Item item) {
        if (item.previous == null) {
            head = item.next;
        } else {
            item.previous.next = item.next;
        }
        if (item.next == null) {
            tail = item.previous;
        } else {
            item.next.previous = item.previous;
        }
        item.previous = null;
        item.next = null;
        if (item.line != null) {
            leaveLine(item, item.line);
        }
        if (latestByTopic != null) {
            latestByTopic.remove(item.message.topic(), item);
        }
        bytes -= item.message.weight();
        budget.refund(item.message, --size == 0);
    }

    private static void leaveLine(Item item, Line line) {
        if (item.previousInLine == null) {
            line.first = item.nextInLine;
        } else {
            item.previousInLine.nextInLine = item.nextInLine;
        }
        if (item.nextInLine == null) {
            line.last = item.previousInLine;
        } else {
            item.nextInLine.previousInLine = item.previousInLine;
        }
        item.previousInLine = null;
        item.nextInLine = null;
    }

    @SuppressWarnings("unchecked") // Only offer() adds items, and it takes a T.
    private T cast(Item item) {
        return (T) item;
    }
}
