package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.routing.LocalDelivery;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives each routed message to this broker's subscribers: one copy for each session, and one for each shared group. */
final class Dispatcher implements LocalDelivery {
    private static final int REMEMBERED_REFUSALS = 16_384;

    private final SubscriptionIndex index;
    private final Deduplicator progress;
    private final QueueStore queues;
    private final RetainedReads retained;
    private final Audience.Factory audiences;
    private final Stats stats;
    private final List<Session> merging = new ArrayList<>();
    private final Set<Session> overflowed = new LinkedHashSet<>();
    /** A change of view can lose a refusal on its way, so the repeat of that parcel is refused in the same way. */
    private final Map<MessageId, Receipt> refusals = new LinkedHashMap<>();

    private boolean storageFull;

    Dispatcher(
            SubscriptionIndex index,
            Deduplicator progress,
            QueueStore queues,
            RetainedReads retained,
            Audience.Factory audiences,
            Stats stats) {
        this.index = index;
        this.progress = progress;
        this.queues = queues;
        this.retained = retained;
        this.audiences = audiences;
        this.stats = stats;
    }

    @Override
    public Receipt deliver(RoutedMessage parcel, @Nullable List<Filter> groups) {
        storageFull = false;
        if (progress.note(parcel) && !parcel.groupsOnly()) {
            deliverOrdinary(parcel);
        }
        List<Filter> refusedGroups = progress.own.repeated ? List.of() : deliverShared(parcel, groups);
        boolean stored = queues.commit();
        if (stored) {
            progress.markDirty();
        }
        if (progress.own.repeated) {
            // The first copy may still be on its way to the journal.
            Receipt first = refusals.getOrDefault(id(parcel), Receipt.PLAIN);
            return new Receipt(true, storageFull || first.storageFull(), first.refusedGroups());
        }
        if (!storageFull && refusedGroups.isEmpty()) {
            return stored ? Receipt.STORED : Receipt.PLAIN;
        }
        Receipt refusal = new Receipt(stored, storageFull, refusedGroups);
        refusals.put(id(parcel), refusal);
        if (refusals.size() > REMEMBERED_REFUSALS) {
            refusals.remove(refusals.keySet().iterator().next());
        }
        return refusal;
    }

    /** Sends a new subscription its retained messages. */
    void deliverRetained(SessionSubscription subscription, Collection<InternalMessage> messages) {
        DeliveryOptions grant =
                new DeliveryOptions(subscription.grant.maxQos(), true, subscription.grant.subscriptionIds());
        messages.forEach(message -> give(subscription.session, message, grant, null));
        queues.commit();
    }

    /** The sessions whose full queues call for a disconnection. That waits, since it changes the index. */
    List<Session> takeOverflowed() {
        List<Session> sessions = List.copyOf(overflowed);
        overflowed.clear();
        return sessions;
    }

    private void deliverOrdinary(RoutedMessage parcel) {
        if (parcel.message().retain() && progress.own.fresh) {
            retained.observe(parcel.message());
        }
        List<FilterSubscribers> matches = index.matchOrdinary(parcel.message().topic());
        if (matches.size() == 1) {
            deliverToOneFilter(matches.get(0), parcel);
        } else if (!matches.isEmpty()) {
            deliverMerged(matches, parcel);
        }
    }

    private void deliverToOneFilter(FilterSubscribers subscribers, RoutedMessage parcel) {
        if (subscribers.sole != null) {
            offer(subscribers.sole, parcel);
            return;
        }
        List<SessionSubscription> others = deliverToAudience(subscribers, parcel);
        for (int i = 0; i < others.size(); i++) {
            offer(others.get(i), parcel);
        }
    }

    private void offer(SessionSubscription subscription, RoutedMessage parcel) {
        if (takes(subscription, parcel)) {
            give(subscription.session, parcel.message(), subscription.grant, parcel);
        }
    }

    /** Returns the subscriptions that are not part of the audience. */
    private List<SessionSubscription> deliverToAudience(FilterSubscribers subscribers, RoutedMessage parcel) {
        FilterSubscribers.Split split = subscribers.split(audiences);
        if (split.audience() != null && progress.own.fresh) {
            split.audience().deliver(parcel.message());
        }
        return split.others();
    }

    /** The largest filter keeps its audience, less the sessions that another of the filters matches too. */
    private void deliverMerged(List<FilterSubscribers> matches, RoutedMessage parcel) {
        FilterSubscribers largest =
                Collections.max(matches, Comparator.comparingInt(subscribers -> subscribers.all.size()));
        for (FilterSubscribers other : matches) {
            for (int i = 0; other != largest && i < other.all.size(); i++) {
                largest.singleOut(other.all.get(i).session);
                merge(other.all.get(i), parcel);
            }
        }
        deliverToAudience(largest, parcel).forEach(subscription -> merge(subscription, parcel));
        for (Session session : merging) {
            give(session, parcel.message(), Objects.requireNonNull(session.merged), parcel);
            session.merged = null;
        }
        merging.clear();
    }

    private void merge(SessionSubscription subscription, RoutedMessage parcel) {
        Session session = subscription.session;
        if (takes(subscription, parcel)) {
            if (session.merged == null) {
                merging.add(session);
            }
            session.merged = session.merged == null ? subscription.grant : session.merged.merge(subscription.grant);
        }
    }

    private boolean takes(SessionSubscription subscription, RoutedMessage parcel) {
        return subscription.active
                && progress.of(subscription.session).fresh
                && !(subscription.noLocal && subscription.session.clientId.equals(parcel.publisher()));
    }

    /** Returns the groups that have no member here to take the message. */
    private List<Filter> deliverShared(RoutedMessage parcel, @Nullable List<Filter> picked) {
        List<Filter> groups =
                picked == null ? index.groupsMatching(parcel.message().topic()) : picked;
        if (groups.isEmpty()) {
            return List.of();
        }
        List<Filter> refused = new ArrayList<>();
        for (Filter filter : groups) {
            FilterSubscribers group = index.find(filter);
            SessionSubscription member = group == null ? null : group.nextMember();
            if (member == null) {
                refused.add(filter);
            } else {
                give(member.session, parcel.message(), member.grant, null);
            }
        }
        return refused;
    }

    /** {@code parcel} is null for a delivery that only this broker makes to the session. */
    private void give(Session session, InternalMessage message, DeliveryOptions grant, @Nullable RoutedMessage parcel) {
        if (session.client != null && (session.queue == null || grant.qos(message) == 0)) {
            session.client.deliver(message, grant);
        } else if (grant.qos(message) == 0) {
            // While a session moves, its old owner does the counting.
            stats.add(Drop.OFFLINE_AT_QOS_0, session.arrivals == null ? 1 : 0);
        } else if (session.arrivals != null) {
            session.arrivals.offer(new Session.Arrival(Objects.requireNonNull(parcel), grant));
        } else if (!queues.ledger.journal().hasRoom()) {
            storageFull = true;
            stats.add(Drop.STORAGE_FULL, 1);
        } else if (session.queue != null && !session.queue.offer(message, grant, parcel)) {
            overflowed.add(session);
        }
    }

    private static MessageId id(RoutedMessage parcel) {
        return new MessageId(parcel.origin(), parcel.sequence());
    }
}
