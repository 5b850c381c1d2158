package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.BacklogSender;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.SeenSequences;
import io.skipcast.node.history.Replays;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.routing.publish.LocalDelivery;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each routed message to this broker's subscribers: one copy for each session, and one for each shared group. */
final class Dispatcher implements LocalDelivery {
    private static final int REMEMBERED_REFUSALS = 16_384;

    private final SubscriptionIndex index;
    private final OfflineRights rights;
    private final SessionTable table;
    private final Backlogs backlogs;
    private final SeenSequences seen;
    private final RetainedReads retained;
    private final Replays replays;
    private final Stats stats;
    private final BiConsumer<SessionSubscription, RoutedMessage> offering = this::offer;
    private final List<Session> merging = new ArrayList<>();
    /** Of the filters that match the message and their cohorts, those whose {@code where} lets it through. */
    private final List<FilterSubscribers> takers = new ArrayList<>();

    private final List<String> feedNames = new ArrayList<>();
    private final Map<Backlog, Overflow> overflowed = new LinkedHashMap<>();
    /** A change of view can lose a refusal on its way, so these groups refuse the repeat of that message too. */
    private final Map<MessageId, List<Filter>> refusals = new LinkedHashMap<>();

    /** By origin and stream. Storing a later message of one would put it ahead of the one that was refused. */
    private final Set<List<Long>> brokenStreams = new LinkedHashSet<>();

    // What has become of the message that is being delivered.
    private boolean stored;
    private boolean storageFull;
    private final List<Filter> forbiddenGroups = new ArrayList<>();

    Dispatcher(
            SubscriptionIndex index,
            OfflineRights rights,
            SessionTable table,
            Backlogs backlogs,
            RetainedReads retained,
            Replays replays,
            Stats stats) {
        this.index = index;
        this.rights = rights;
        this.table = table;
        this.backlogs = backlogs;
        seen = backlogs.seen();
        this.retained = retained;
        this.replays = replays;
        this.stats = stats;
    }

    @Override
    public Receipt deliver(RoutedMessage routed, @Nullable List<Filter> groups) {
        if (Position.isProgress(routed.message())) {
            replays.deliver(routed.message(), routed.publisher());

            return Receipt.PLAIN;
        }
        stored = false;
        storageFull = false;
        forbiddenGroups.clear();
        if (backlogs.note(routed) && !routed.groupsOnly()) {
            deliverOrdinary(routed);
        }
        if (backlogs.mayHaveRefused(routed) && routed.message().qos() > 0) {
            refuse(routed);
        }
        List<Filter> refusedGroups = seen.isRepeated() ? List.of() : deliverShared(routed, groups);
        if (seen.isRepeated()) {
            // The first copy may still be on its way to the disk.
            return new Receipt(true, storageFull, refusals.getOrDefault(routed.id(), List.of()), List.of());
        }
        if (!storageFull && refusedGroups.isEmpty() && forbiddenGroups.isEmpty()) {
            return stored ? Receipt.STORED : Receipt.PLAIN;
        }
        List<Filter> untaken =
                Stream.concat(refusedGroups.stream(), forbiddenGroups.stream()).toList();
        if (!untaken.isEmpty()) {
            refusals.put(routed.id(), untaken);
        }
        if (refusals.size() > REMEMBERED_REFUSALS) {
            refusals.remove(refusals.keySet().iterator().next());
        }
        return new Receipt(stored, storageFull, refusedGroups, List.copyOf(forbiddenGroups));
    }

    /** The backlogs whose rules call for more than dropping a message. That waits, since it changes the index. */
    Map<Backlog, Overflow> takeOverflowed() {
        if (overflowed.isEmpty()) {
            return Map.of();
        }
        Map<Backlog, Overflow> taken = new LinkedHashMap<>(overflowed);
        overflowed.clear();
        return taken;
    }

    private void deliverOrdinary(RoutedMessage routed) {
        if (routed.message().retain() && seen.isFresh()) {
            retained.observe(routed.message());
        }
        if (seen.isFresh()) {
            replays.deliver(routed.message(), routed.publisher());
        }
        List<FilterSubscribers> matches = index.matchOrdinary(routed.message().topic());
        if (matches.size() == 1 && !matches.get(0).hasCohorts()) {
            store(matches, routed);
            deliverToCohort(matches.get(0), routed);
        } else if (!matches.isEmpty()) {
            findTakers(matches, routed.message());
            store(takers, routed);
            deliverToTakers(matches, routed);
            takers.clear();
        }
    }

    private void findTakers(List<FilterSubscribers> matches, InternalMessage message) {
        int filtered = 0;
        for (FilterSubscribers subscribers : matches) {
            takers.add(subscribers);
            if (!subscribers.hasCohorts()) {
                continue;
            }
            for (FilterSubscribers cohort : subscribers.cohorts()) {
                if (cohort.narrowing.matches(message)) {
                    takers.add(cohort);
                } else {
                    filtered += cohort.size;
                }
            }
        }
        if (filtered > 0) {
            stats.add(Count.MESSAGES_FILTERED, filtered);
        }
    }

    /** A session has one subscription to a filter, so the cohorts of a single filter need no merging. */
    private void deliverToTakers(List<FilterSubscribers> matches, RoutedMessage routed) {
        if (matches.size() > 1) {
            deliverMerged(Collections.max(matches, Comparator.comparingInt(FilterSubscribers::listed)), routed);
            return;
        }
        for (int i = 0; i < takers.size(); i++) {
            deliverToCohort(takers.get(i), routed);
        }
    }

    /** Stores the message once for all the stored sessions that it matches, however many of them are away. */
    private void store(List<FilterSubscribers> matches, RoutedMessage routed) {
        boolean atQos0 = routed.message().qos() == 0;
        feedNames.clear();
        for (int i = 0; i < matches.size(); i++) {
            FilterSubscribers subscribers = matches.get(i);
            if (subscribers.stored > 0) {
                feedNames.add(subscribers.feedName);
                stats.add(Drop.OFFLINE_AT_QOS_0, atQos0 ? subscribers.absent : subscribers.absentAtQos0);
            }
        }
        if (!atQos0 && !feedNames.isEmpty()) {
            Session publisher = table.find(routed.publisher());
            Backlogs.Stored result = backlogs.store(
                    routed,
                    feedNames,
                    publisher == null ? null : publisher.backlog,
                    isInBrokenStream(routed),
                    overflowed::put);
            stored = result.any();
            if (result.refused()) {
                refuse(routed);
            }
        }
    }

    private boolean isInBrokenStream(RoutedMessage routed) {
        return !brokenStreams.isEmpty() && brokenStreams.contains(List.of(routed.origin(), routed.stream()));
    }

    private void refuse(RoutedMessage routed) {
        storageFull = true;
        backlogs.noteRefusal(routed);
        stats.add(Drop.STORAGE_FULL, 1);
        if (routed.stream() != RoutedMessage.NO_STREAM
                && brokenStreams.add(List.of(routed.origin(), routed.stream()))
                && brokenStreams.size() > REMEMBERED_REFUSALS) {
            brokenStreams.remove(brokenStreams.iterator().next());
        }
    }

    private void deliverToCohort(FilterSubscribers subscribers, RoutedMessage routed) {
        if (subscribers.sole != null) {
            offer(subscribers.sole, routed);
            return;
        }
        deliverToAudience(subscribers, routed, offering);
    }

    private void offer(SessionSubscription subscription, RoutedMessage routed) {
        if (takes(subscription, routed)) {
            give(subscription.session, routed.message(), subscription.delivery);
        }
    }

    /** Each subscription that is not part of the audience goes to {@code visitor}. */
    private void deliverToAudience(
            FilterSubscribers subscribers,
            RoutedMessage routed,
            BiConsumer<SessionSubscription, RoutedMessage> visitor) {
        CohortAudience audience = subscribers.audience;
        if (audience == null) {
            for (int i = 0; i < subscribers.all.size(); i++) {
                visitor.accept(subscribers.all.get(i), routed);
            }
            return;
        }
        audience.deliver(routed.message(), seen);
        for (int i = 0; i < audience.otherCount(); i++) {
            visitor.accept(audience.other(i), routed);
        }
    }

    /** The largest filter keeps its audiences, less the sessions that another of the filters matches too. */
    private void deliverMerged(FilterSubscribers largest, RoutedMessage routed) {
        for (FilterSubscribers other : takers) {
            for (int i = 0; other.filter != largest.filter && i < other.all.size(); i++) {
                largest.singleOut(other.all.get(i).session);
                merge(other.all.get(i), routed);
            }
        }
        for (FilterSubscribers cohort : takers) {
            if (cohort.filter == largest.filter) {
                deliverToAudience(cohort, routed, this::merge);
            }
        }
        for (Session session : merging) {
            give(session, routed.message(), Objects.requireNonNull(session.merged));
            session.merged = null;
        }
        merging.clear();
    }

    private void merge(SessionSubscription subscription, RoutedMessage routed) {
        Session session = subscription.session;
        if (takes(subscription, routed)) {
            if (session.merged == null) {
                merging.add(session);
            }
            session.merged =
                    session.merged == null ? subscription.delivery : session.merged.merge(subscription.delivery);
        }
    }

    private boolean takes(SessionSubscription subscription, RoutedMessage routed) {
        Session session = subscription.session;
        if (subscription.noLocal && session.clientId.equals(routed.publisher())) {
            Optional.ofNullable(session.sender()).ifPresent(BacklogSender::passedOver);
            return false;
        }
        return subscription.active
                && (session.backlog == null ? seen : session.backlog.shard().seen()).isFresh();
    }

    /** Returns the groups that have no member here to take the message. */
    private List<Filter> deliverShared(RoutedMessage routed, @Nullable List<Filter> picked) {
        List<Filter> groups =
                picked == null ? index.groupsMatching(routed.message().topic()) : picked;
        if (groups.isEmpty()) {
            return List.of();
        }
        List<Filter> refused = new ArrayList<>();
        for (Filter filter : groups) {
            FilterSubscribers group = index.find(filter);
            SessionSubscription member = group == null
                    ? null
                    : group.nextMember(
                            session -> mayRead(session, routed.message().topic()));
            if (member != null) {
                giveShared(member, routed);
            } else if (group != null && group.isSettled()) {
                forbiddenGroups.add(filter);
            } else {
                refused.add(filter);
            }
        }
        return refused;
    }

    private boolean mayRead(Session session, String topic) {
        return session.client == null
                ? rights.mayRead(session.clientId, session.user, topic)
                : session.client.mayReceive(topic);
    }

    /** For a connected session. What a stored one takes at QoS 1 or 2 is in its shard's log by now, unless it was refused. */
    private void give(Session session, InternalMessage message, DeliveryOptions options) {
        Backlog backlog = session.backlog;
        if (backlog == null || options.qos(message) == 0) {
            session.deliver(message, options);
        } else if (backlog.shard().storedAs() != 0) {
            Objects.requireNonNull(backlog.sender()).offer(backlog.shard().storedAs(), message, options, false);
        }
    }

    private void giveShared(SessionSubscription member, RoutedMessage routed) {
        Session session = member.session;
        if (session.backlog != null && member.delivery.qos(routed.message()) > 0) {
            if (session.backlog.shard().hasRoom() && !isInBrokenStream(routed)) {
                session.backlog.append(routed.message(), member.delivery);
                stored = true;
            } else {
                refuse(routed);
            }
        } else if (session.client != null) {
            session.client.deliver(routed.message(), member.delivery);
        } else {
            stats.add(Drop.OFFLINE_AT_QOS_0, 1);
        }
    }
}
