package io.skipcast.node.routing.publish;

import java.util.ArrayList;
import java.util.Deque;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One publisher's open publishes, oldest first, and how far along them each stage has got. */
final class PublisherQueue {
    final Object key;

    @Nullable
    PendingPublish first;

    @Nullable
    PendingPublish nextToResolve;

    @Nullable
    PendingPublish nextToRelease;
    /** How many wait for their journal. The rest may not pass them. */
    int journaling;

    private final Deque<PublisherQueue> awake;
    private @Nullable PendingPublish last;
    private boolean isAwake;

    /** {@code awake} lists the queues in which something may be able to move. */
    PublisherQueue(Object key, Deque<PublisherQueue> awake) {
        this.key = key;
        this.awake = awake;
    }

    void add(PendingPublish pending) {
        if (last == null) {
            first = pending;
        } else {
            last.next = pending;
        }
        last = pending;
        nextToResolve = nextToResolve == null ? pending : nextToResolve;
        nextToRelease = nextToRelease == null ? pending : nextToRelease;
    }

    PendingPublish removeFirst() {
        PendingPublish removed = Objects.requireNonNull(first);
        first = removed.next;
        removed.next = null;
        last = first == null ? null : last;
        return removed;
    }

    /** Runs an action once all that is in the queue now has finished. */
    void afterLast(Runnable action) {
        PendingPublish newest = Objects.requireNonNull(last);
        if (newest.afterwards.isEmpty()) {
            newest.afterwards = new ArrayList<>(2);
        }
        newest.afterwards.add(action);
    }

    Stream<PendingPublish> stream() {
        return Stream.iterate(first, Objects::nonNull, pending -> pending.next);
    }

    void wake() {
        if (!isAwake) {
            isAwake = true;
            awake.add(this);
        }
    }

    /** Call it on taking the queue off the list. */
    void woken() {
        isAwake = false;
    }
}
