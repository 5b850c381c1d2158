package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.rpc.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Gives shared groups the messages that their members did not take, and tries again while there is no room to store them. */
final class GroupReturns {
    private static final long RETRY_MILLIS = 1_000;

    private final Pipeline pipeline;
    private final Clock clock;
    private final long limitBytes;
    private List<Runnable> refused = new ArrayList<>();
    private long retryAtMillis;
    private long unstoredBytes;

    /** @param limitBytes for the refused messages that no session stores. Their sessions' windows bound the others. */
    GroupReturns(Pipeline pipeline, Clock clock, long limitBytes) {
        this.pipeline = pipeline;
        this.clock = clock;
        this.limitBytes = limitBytes;
    }

    /** One that is refused past the limit is lost, and the broker that refused it has counted that. */
    void giveBack(InternalMessage message, DeliveryOptions options) {
        offer(message, options, outcome -> {
            if (outcome == PublishOutcome.STORAGE_FULL && unstoredBytes < limitBytes) {
                unstoredBytes += message.weight();
                later(() -> {
                    unstoredBytes -= message.weight();
                    giveBack(message, options);
                });
            }
        });
    }

    /** Runs {@code accepted} only once the group has the message, since the session's copy may be the only one. */
    void giveBackStored(InternalMessage message, DeliveryOptions options, BooleanSupplier ended, Runnable accepted) {
        offer(message, options, outcome -> {
            if (outcome == PublishOutcome.ACCEPTED) {
                accepted.run();
            } else {
                later(() -> {
                    if (!ended.getAsBoolean()) {
                        giveBackStored(message, options, ended, accepted);
                    }
                });
            }
        });
    }

    void tick() {
        if (!refused.isEmpty() && clock.millis() >= retryAtMillis) {
            List<Runnable> due = refused;
            refused = new ArrayList<>();
            due.forEach(Runnable::run);
        }
    }

    private void offer(InternalMessage message, DeliveryOptions options, Consumer<PublishOutcome> done) {
        pipeline.returnToGroup(message, Filter.parse(options.sharedFilter()), done);
    }

    private void later(Runnable retry) {
        if (refused.isEmpty()) {
            retryAtMillis = clock.millis() + RETRY_MILLIS;
        }
        refused.add(retry);
    }
}
