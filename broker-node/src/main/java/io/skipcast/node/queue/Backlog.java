package io.skipcast.node.queue;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Drop;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages that wait for one subscriber, oldest first, within the {@link QueueBudget}. Confined to one thread. */
public final class Backlog<T extends Backlog.Item> {
    private final QueueBudget budget;
    private final Consumer<T> onDrop;
    private @Nullable Item head;
    private @Nullable Item tail;
    private @Nullable Map<String, Item> latestByTopic;
    private long bytes;
    private int size;

    /** A waiting message. It links itself, so that a superseded one leaves the middle of the queue at no cost. */
    public static class Item {
        public final InternalMessage message;
        public final DeliveryOptions grant;
        private @Nullable Item previous;
        private @Nullable Item next;

        public Item(InternalMessage message, DeliveryOptions grant) {
            this.message = message;
            this.grant = grant;
        }
    }

    /** {@code onDrop} hears of each item that is dropped, after it has been counted. */
    public Backlog(QueueBudget budget, Consumer<T> onDrop) {
        this.budget = budget;
        this.onDrop = onDrop;
    }

    /** Adds an item, making room by its topic's policy. False if it was dropped and the subscriber must go. */
    public boolean offer(T item) {
        Overflow overflow = budget.overflow(item.message.topic());
        if (overflow == Overflow.KEEP_LATEST) {
            supersede(item);
        }
        while (head != null) {
            Drop limit = budget.exceededBy(bytes + item.message.weight());
            if (limit == null) {
                break;
            }
            if (overflow == Overflow.DISCONNECT) {
                report(item, limit);
                return false;
            }
            drop(head, limit);
        }
        link(item);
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
        onDrop.accept(cast(item));
    }

    private void link(Item item) {
        item.previous = tail;
        if (tail == null) {
            head = item;
        } else {
            tail.next = item;
        }
        tail = item;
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
        if (latestByTopic != null) {
            latestByTopic.remove(item.message.topic(), item);
        }
        bytes -= item.message.weight();
        budget.refund(item.message, --size == 0);
    }

    @SuppressWarnings("unchecked") // Only offer() adds items, and it takes a T.
    private T cast(Item item) {
        return (T) item;
    }
}
