package io.skipcast.node.session;

import io.skipcast.node.backlog.SeenSequences;
import io.skipcast.node.backlog.SessionShard;
import io.skipcast.node.backlog.StoredAudience;
import io.skipcast.node.client.Audience;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The connected subscribers of a cohort that is large enough for audiences. It changes as each one comes or goes. */
final class CohortAudience {
    private final List<Group> groups = new ArrayList<>(1);
    private final Roster<Other> others = new Roster<>();

    /**
     * Subscribers that take each message alike.
     *
     * @param shard that of their sessions, if they are stored
     * @param fromLog set if what they take at QoS 1 or 2 is their backlog's
     */
    private record Group(
            @Nullable SessionShard shard,
            Audience direct,
            @Nullable StoredAudience fromLog) {}

    /** One that needs a decision for each message. */
    private final class Other extends Roster.Entry implements Audience.Seat {
        final SessionSubscription subscription;

        Other(SessionSubscription subscription) {
            this.subscription = subscription;
        }

        @Override
        public void leave() {
            others.remove(this);
        }
    }

    void add(SessionSubscription subscription) {
        if (needsNoDecision(subscription)) {
            subscription.seat = joinGroup(subscription);
        } else {
            Other other = new Other(subscription);
            others.add(other);
            subscription.seat = other;
        }
    }

    void remove(SessionSubscription subscription) {
        Objects.requireNonNull(subscription.seat).leave();
        subscription.seat = null;
    }

    /** Moves a subscription into its group or out of it, if its state now calls for that. */
    void reconsider(SessionSubscription subscription) {
        if (subscription.seat != null && needsNoDecision(subscription) == subscription.seat instanceof Other) {
            remove(subscription);
            add(subscription);
        }
    }

    /** Reaches all but the {@linkplain #other others}. {@code seen} is what the clean sessions have been sent. */
    void deliver(InternalMessage message, SeenSequences seen) {
        for (int i = 0; i < groups.size(); i++) {
            Group group = groups.get(i);
            if (!(group.shard == null ? seen : group.shard.seen()).isFresh()) {
                continue;
            }
            if (group.fromLog == null || message.qos() == 0) {
                group.direct.deliver(message);
            } else {
                group.fromLog.deliver(message);
            }
        }
    }

    int otherCount() {
        return others.size();
    }

    SessionSubscription other(int place) {
        return others.get(place).subscription;
    }

    private static boolean needsNoDecision(SessionSubscription subscription) {
        return subscription.active
                && subscription.session.pacer == null
                && subscription.delivery.intervalMillis() == 0
                && !subscription.noLocal
                && !subscription.overlaps;
    }

    private Audience.Seat joinGroup(SessionSubscription subscription) {
        Session session = subscription.session;
        Group group = groupOf(session.stored() ? session.backlog().shard() : null, subscription.delivery.maxQos() > 0);
        Audience.Seat direct = group.direct.join(Objects.requireNonNull(session.client), subscription.delivery);
        Audience.Seat fromLog =
                group.fromLog == null ? null : group.fromLog.join(session.backlog(), subscription.delivery);
        return () -> {
            if (fromLog != null) {
                fromLog.leave();
            }
            direct.leave();
            if (group.direct.isEmpty()) {
                groups.remove(group);
            }
        };
    }

    private Group groupOf(@Nullable SessionShard shard, boolean acknowledges) {
        for (Group group : groups) {
            if (group.shard == shard && (shard == null || acknowledges == (group.fromLog != null))) {
                return group;
            }
        }
        Group group =
                new Group(shard, new Audience(), shard != null && acknowledges ? new StoredAudience(shard) : null);
        groups.add(group);
        return group;
    }
}
