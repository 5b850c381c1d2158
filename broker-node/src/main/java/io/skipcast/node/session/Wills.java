package io.skipcast.node.session;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.Will;
import io.skipcast.node.routing.Pipeline;
import io.skipcast.node.stats.Count;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/** Wills, from CONNECT until they are withdrawn or published. They are journaled, so that they outlive the broker. */
final class Wills {
    /** A will and its journal key. */
    record Armed(long key, Entries.WillEntry entry) {}

    private final Parts parts;
    private final Pipeline pipeline;
    private final BiConsumer<String, InternalMessage> onPublished;
    private final Map<String, Armed> delayed = new HashMap<>();
    private final Deadlines<String> deadlines = new Deadlines<>();
    private final Map<String, Integer> onTheirWay = new HashMap<>();
    private final Map<Long, List<Armed>> adoptedFrom = new LinkedHashMap<>();

    Wills(Parts parts, Pipeline pipeline, BiConsumer<String, InternalMessage> onPublished) {
        this.parts = parts;
        this.pipeline = pipeline;
        this.onPublished = onPublished;
    }

    Armed arm(ConnectRequest login, Will will) {
        long delaySeconds = Math.min(will.delaySeconds(), login.expirySeconds());
        return store(new Entries.WillEntry(
                login.clientId(), login.user(), new Will(will.message(), delaySeconds, will.lifetimeSeconds())));
    }

    void withdraw(Armed will) {
        parts.ledger().delete(will.key);
    }

    /** The will goes out after its delay, or when its session ends if that is sooner. */
    void trigger(Armed will, long expirySeconds) {
        long delaySeconds = Math.min(will.entry.will().delaySeconds(), expirySeconds);
        if (delaySeconds == 0 || delayed.putIfAbsent(will.entry.clientId(), will) != null) {
            publish(will);
        } else {
            deadlines.set(will.entry.clientId(), parts.clock().millis() + 1_000 * delaySeconds);
        }
    }

    /** A client that resumes its session cancels its delayed will. One that ends it sends the will off. */
    void clientReturned(String clientId, String user, boolean cleanStart) {
        Armed will = delayed.get(clientId);
        if (will != null && will.entry.user().equals(user)) {
            delayed.remove(clientId);
            deadlines.cancel(clientId);
            if (cleanStart) {
                publish(will);
            } else {
                withdraw(will);
            }
        }
    }

    /** Waits for a client's will, so that its "offline" cannot overtake what the client publishes on another broker. */
    void afterWillOf(String clientId, Runnable action) {
        if (onTheirWay.containsKey(clientId)) {
            pipeline.afterPublished(sequence -> action.run());
        } else {
            action.run();
        }
    }

    /** Takes over some of a departed broker's wills, in place of those taken from it for a view that never served. */
    void adopt(long broker, List<Entries.WillEntry> wills) {
        adoptedFrom.getOrDefault(broker, List.of()).forEach(this::withdraw);
        adoptedFrom.put(broker, wills.stream().map(this::store).toList());
    }

    void triggerAdopted() {
        adoptedFrom.values().forEach(wills -> wills.forEach(will -> trigger(will, Long.MAX_VALUE)));
        adoptedFrom.clear();
    }

    void tick() {
        deadlines.runDue(parts.clock().millis(), clientId -> publish(Objects.requireNonNull(delayed.remove(clientId))));
    }

    private Armed store(Entries.WillEntry entry) {
        return new Armed(parts.ledger().add(entry), entry);
    }

    private void publish(Armed armed) {
        Will will = armed.entry.will();
        InternalMessage message = will.lifetimeSeconds() == Will.UNLIMITED
                ? will.message()
                : will.message().expiringAt(parts.clock().epochMillis() + 1_000 * will.lifetimeSeconds());
        onTheirWay.merge(armed.entry.clientId(), 1, Integer::sum);
        pipeline.publish(message, "", outcome -> {
            onTheirWay.computeIfPresent(armed.entry.clientId(), (id, count) -> count == 1 ? null : count - 1);
            // If the broker has stopped, the will stays in its journal for whoever adopts that.
            if (outcome != PublishOutcome.UNAVAILABLE) {
                parts.stats().add(Count.WILLS_PUBLISHED, 1);
                onPublished.accept(armed.entry.clientId(), message);
                withdraw(armed);
            }
        });
    }
}
