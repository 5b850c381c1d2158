package io.skipcast.node.routing.publish;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.routing.interest.Route;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A message that this broker has published, from then until every target has acknowledged it. */
final class PendingPublish {
    /**
     * <pre>
     * WAITING    -> RETAINING   the broker serves
     * RETAINING  -> RESOLVING   it is stored as a retained message, or is none
     * RESOLVING  -> JOURNALING  it has its route, and is a stored session's at QoS 2
     * RESOLVING  -> SENT        it has its route, and is not
     * JOURNALING -> SENT        the session's journal has stored it, with its id
     * </pre>
     *
     * It never passes an earlier message of its publisher. A new view sends it back to WAITING from the next two stages.
     * In the last two it has an id, so it stays there and is only routed again.
     */
    enum Stage {
        WAITING,
        RETAINING,
        RESOLVING,
        JOURNALING,
        SENT
    }

    /** The broker chosen for a shared subscription. */
    record Pick(Filter group, long broker) {}

    static final long NOT_SAMPLED = Long.MIN_VALUE;

    final InternalMessage message;
    final PublisherQueue publisher;
    final @Nullable Consumer<PublishOutcome> done;
    Stage stage = Stage.WAITING;
    /** Its place among all the publishes that this broker has taken. */
    long admission;
    /** The publisher's next message. */
    @Nullable
    PendingPublish next;
    /** What waits for it to finish, besides {@link #done}. */
    List<Runnable> afterwards = List.of();

    /** See {@link RoutedMessage}. */
    String clientId = "";

    long stream = RoutedMessage.NO_STREAM;
    List<MessageId> journalIds = List.of();
    /** Writes it to its session's journal, which must be stored before anyone else sees the message. */
    @Nullable
    Consumer<List<MessageId>> journal;
    /** That of the id which this broker gave it for the journal, or 0. */
    long journalNumber;
    /** Set when it is first sent. */
    @Nullable
    RoutedMessage routed;

    /** See {@link io.skipcast.node.model.Author}. */
    String user = "";

    boolean isWill;
    boolean retainedStored;
    /** Whether it only sets a retained message. */
    boolean quiet;
    /** Whether another publisher's earlier retained message for its topic has yet to be sent. */
    boolean behindRetained;
    /** The publish that is behind this one in that way. */
    @Nullable
    PendingPublish nextRetained;
    /** For a second try, the groups to try. */
    @Nullable
    List<Filter> onlyGroups;
    /** For a second try, the brokers where no member of a group may read it. */
    List<Pick> forbidden = List.of();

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

    PendingPublish(InternalMessage message, PublisherQueue publisher, @Nullable Consumer<PublishOutcome> done) {
        this.message = message;
        this.publisher = publisher;
        this.done = done;
    }

    RoutedMessage routed() {
        return Objects.requireNonNull(routed);
    }

    /** False if it is only for some shared subscriptions, or only to be retained. */
    boolean isOrdinary() {
        return onlyGroups == null && !quiet;
    }

    boolean isFinished() {
        return stage == Stage.SENT && awaited == 0 && openRetries == 0;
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
        if (picks != null && !picks.isEmpty()) {
            picks = picks.stream().filter(pick -> pick.broker != broker).toList();
        }
        stepEnded(PublishOutcome.ACCEPTED);
    }

    void stepEnded(PublishOutcome step) {
        awaited--;
        noteOutcome(step);
    }

    void retryEnded(PublishOutcome retry) {
        openRetries--;
        noteOutcome(retry);
    }

    /** A will goes out although it could not be retained. So does a message of a stream, or later ones would overtake it. */
    boolean isToBeSent() {
        return !quiet && (outcome == PublishOutcome.ACCEPTED || isWill || stream != RoutedMessage.NO_STREAM);
    }

    private void noteOutcome(PublishOutcome step) {
        if (step != PublishOutcome.ACCEPTED) {
            outcome = step;
        }
        publisher.wake();
    }
}
