package io.skipcast.node.routing.publish;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.routing.interest.Route;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A message that this broker has published, from then until every target has acknowledged it. */
final class PendingPublish {
    /** The broker chosen for a shared subscription. */
    record Pick(Filter group, long broker) {}

    static final long NOT_SAMPLED = Long.MIN_VALUE;

    RoutedMessage routed;
    final @Nullable Consumer<PublishOutcome> done;
    /** Whether the publisher's session has journaled the message, which must be stored before anyone else sees it. */
    boolean journaled;

    boolean retainedStored;

    /** Whether it only sets a retained message. */
    boolean quiet;
    /** For a second try, the groups to try. */
    @Nullable
    List<Filter> onlyGroups;
    /** For a second try, the publish that waits for it. */
    @Nullable
    PendingPublish firstTry;
    /** Made once, so that routing the message again cannot give it to two members of a group. */
    @Nullable
    List<Pick> picks;

    @Nullable
    Route route;
    /** The writes or acknowledgements that the current stage waits for. */
    int awaited;

    int openRetries;
    long sampledAtNanos = NOT_SAMPLED;
    PublishOutcome outcome = PublishOutcome.ACCEPTED;

    PendingPublish(RoutedMessage routed, @Nullable Consumer<PublishOutcome> done) {
        this.routed = routed;
        this.done = done;
    }

    List<Filter> groupsAt(long broker) {
        if (picks == null || picks.isEmpty()) {
            return List.of();
        }
        return picks.stream()
                .filter(pick -> pick.broker == broker)
                .map(Pick::group)
                .toList();
    }

    /** The broker's groups have the message for good, whatever becomes of that broker. */
    void acknowledgedBy(long broker) {
        awaited--;
        if (picks != null && !picks.isEmpty()) {
            picks = picks.stream().filter(pick -> pick.broker != broker).toList();
        }
    }

    void stepEnded(PublishOutcome step) {
        awaited--;
        if (step != PublishOutcome.ACCEPTED) {
            outcome = step;
        }
    }

    /** A message of a stream goes out although it could not be retained, or later ones would overtake it. */
    boolean isToBeSent() {
        return !quiet && (outcome == PublishOutcome.ACCEPTED || routed.stream() != RoutedMessage.NO_STREAM);
    }
}
