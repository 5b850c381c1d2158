package io.skipcast.node.routing.publish;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Author;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.routing.interest.Route;
import io.skipcast.node.routing.interest.RouteCache;
import io.skipcast.node.routing.publish.PendingPublish.Stage;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each of this broker's publishes through its {@link Stage}s, in order for each publisher. One that waits, for a
 * lookup, a write or another broker, holds up only the later messages of its own publisher.
 *
 * <p>A message gets its sequence number when it is sent, so every broker sees an origin's messages in the order of their
 * numbers, and knows a repeat by its number alone. After a new view, the open ones are sent again in that order, before
 * any other.
 *
 * <p>A publisher is named by a key. A client's is its client id, so that its will and its next connection keep their place.
 */
public final class Pipeline {
    /** Stores a retained message, and says whether there was room. A new view cancels the answer. */
    @FunctionalInterface
    public interface Retainer {
        void retain(InternalMessage message, Author author, Consumer<PublishOutcome> done);
    }

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Stats stats;
    private final RouteCache routes;
    private final PublishSender sender;
    private final Retainer retainer;
    private final PublishSampler sampler;
    private final RetainedOrder retainedOrder = new RetainedOrder();
    private final Map<Object, PublisherQueue> publishers = new LinkedHashMap<>();
    private final Deque<PublisherQueue> awake = new ArrayDeque<>();
    /** Those that have not been started in this view, in the order in which they came. */
    private final Deque<PendingPublish> unstarted = new ArrayDeque<>();
    /** In the order of their journal ids, which is the order in which they must be sent. */
    private final Deque<PendingPublish> journaling = new ArrayDeque<>();
    /** Sent in an earlier view, in the order of their sequence numbers. */
    private final Deque<PendingPublish> toResend = new ArrayDeque<>();

    /** The numbers of journal ids that were refused and not sent, while a journal may still name them. */
    private final NavigableSet<Long> unsent = new TreeSet<>();

    private long admissions;
    private long lastSequence;
    private long lastJournaled;
    private long bytes;
    private long cacheHits;
    private boolean stopped;

    public Pipeline(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Stats stats,
            RouteCache routes,
            PublishSender sender,
            Retainer retainer,
            PublishSampler sampler) {
        this.sampler = sampler;
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.stats = stats;
        this.routes = routes;
        this.sender = sender;
        this.retainer = retainer;
    }

    /** For a client. Like every {@code done} here, this one is called in the order of its publisher's messages. */
    public void publish(
            InternalMessage message, String clientId, String user, @Nullable Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(message, queueOf(clientId), done);
        pending.clientId = clientId;
        pending.user = user;
        admit(pending);
    }

    public void publishWill(InternalMessage message, String clientId, String user, Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(message, queueOf(clientId), done);
        pending.user = user;
        pending.isWill = true;
        admit(pending);
    }

    /** For any other publisher. See {@link RoutedMessage#stream}. */
    public void publishAs(Object publisher, InternalMessage message, long stream, Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(message, queueOf(publisher), done);
        pending.stream = stream;
        admit(pending);
    }

    /** Sets a retained message in its turn, and sends it to nobody. */
    public void retainQuietly(Object publisher, InternalMessage message, Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(message, queueOf(publisher), done);
        pending.quiet = true;
        admit(pending);
    }

    /** Gives another member of a shared subscription a message that the first did not take. */
    public void returnToGroup(InternalMessage message, Filter group, Consumer<PublishOutcome> done) {
        stats.add(Count.SHARED_MESSAGES_RETURNED, 1);
        admit(forGroups(group, message, List.of(group), done));
    }

    /**
     * Publishes a message that is not sent until its session's journal has stored it, so that whoever adopts the journal
     * can finish the job exactly once.
     *
     * @param earlierIds those under which the journal already has it
     * @param journal writes it, with all its ids, once nothing else can hold it up
     */
    public void publishJournaled(
            InternalMessage message,
            String clientId,
            String user,
            List<MessageId> earlierIds,
            Consumer<List<MessageId>> journal,
            Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(message, queueOf(clientId), done);
        pending.clientId = clientId;
        pending.user = user;
        pending.journalIds = earlierIds;
        pending.journal = journal;
        admit(pending);
    }

    public boolean isPublishing(Object publisher) {
        return publishers.containsKey(publisher);
    }

    /** Calls back, while the broker serves, once all that one publisher has published so far is acknowledged. */
    public void afterPublishedBy(Object publisher, Runnable passed) {
        PublisherQueue queue = publishers.get(publisher);
        if (queue == null) {
            lease.then(passed);
        } else {
            queue.afterLast(passed);
        }
    }

    /**
     * Calls back with a sequence number up to which every message is acknowledged. All that has been published so far is
     * among them, even what has no number yet.
     */
    public void afterPublished(LongConsumer passed) {
        afterOpenPublishes(() -> {
            // Later publishes may have been numbered first.
            long sequence = lastSequence;
            afterOpenPublishes(() -> passed.accept(sequence));
        });
    }

    /** The weight of the messages that are not acknowledged yet. */
    public long bytes() {
        return bytes;
    }

    public void installed() {
        sender.installed();
        List<PendingPublish> open = open().filter(pending -> pending.stage != Stage.SENT || pending.awaited > 0)
                .toList();
        unstarted.clear();
        unstarted.addAll(open);
        for (PendingPublish pending : open) {
            pending.route = null;
            // What it waited for is cancelled, and it must not move on before it is started again.
            pending.awaited = 1;
            pending.stage = pending.stage.compareTo(Stage.JOURNALING) < 0 ? Stage.WAITING : pending.stage;
        }
        toResend.clear();
        open.stream()
                .filter(pending -> pending.stage == Stage.SENT)
                .sorted(Comparator.comparingLong(pending -> pending.routed().sequence()))
                .forEach(toResend::add);
        publishers.values().forEach(queue -> queue.nextToResolve = queue.nextToRelease);
    }

    public void tick(long nowMillis) {
        sampler.tick();
        sender.tick(nowMillis, this::tryAgain);
    }

    public void stop() {
        stopped = true;
        List<PendingPublish> open = open().toList();
        publishers.clear();
        open.forEach(pending -> finish(pending, PublishOutcome.UNAVAILABLE));
    }

    /** Moves every publish as far as it can go. False if none could move. */
    public boolean advance() {
        if ((unstarted.isEmpty() && awake.isEmpty()) || !lease.now() || stopped) {
            return false;
        }
        do {
            resend();
            sendJournaled();
            while (!awake.isEmpty()) {
                PublisherQueue queue = awake.removeFirst();
                queue.woken();
                advance(queue);
            }
            while (!unstarted.isEmpty()) {
                PendingPublish pending = unstarted.removeFirst();
                start(pending);
                advance(pending.publisher);
            }
            sender.retryElsewhere(this::tryAgain);
        } while (!awake.isEmpty() || !unstarted.isEmpty());
        sender.endTurn();
        stats.add(Count.ROUTE_CACHE_HITS, cacheHits);
        cacheHits = 0;
        return true;
    }

    private PublisherQueue queueOf(Object publisher) {
        PublisherQueue queue = publishers.get(publisher);
        if (queue == null) {
            queue = new PublisherQueue(publisher, awake);
            publishers.put(publisher, queue);
        }
        return queue;
    }

    private void tryAgain(PublishSender.Retry retry) {
        // The first try waits for the second, so they cannot share a queue.
        PendingPublish second =
                forGroups(new Object(), retry.first().message, retry.groups(), retry.first()::retryEnded);
        second.forbidden = retry.forbidden();
        admit(second);
    }

    private PendingPublish forGroups(
            Object publisher, InternalMessage message, List<Filter> groups, Consumer<PublishOutcome> done) {
        PendingPublish pending = new PendingPublish(message, queueOf(publisher), done);
        pending.onlyGroups = groups;
        pending.retainedStored = true;
        return pending;
    }

    private void admit(PendingPublish pending) {
        bytes += pending.message.weight();
        if (stopped) {
            publishers.clear();
            finish(pending, PublishOutcome.UNAVAILABLE);
            return;
        }
        pending.admission = ++admissions;
        pending.publisher.add(pending);
        unstarted.add(pending);
        if (pending.isOrdinary()) {
            sampler.admitted(pending);
            if (pending.message.retain()) {
                retainedOrder.admitted(pending);
            }
        }
    }

    private void start(PendingPublish pending) {
        if (pending.stage == Stage.WAITING) {
            retain(pending);
            return;
        }
        resolve(pending);
        pending.publisher.wake();
        if (pending.stage == Stage.JOURNALING) {
            awaitJournal(pending);
        }
    }

    private void retain(PendingPublish pending) {
        pending.stage = Stage.RETAINING;
        pending.awaited = 0;
        if (pending.message.retain() && !pending.retainedStored && pending.outcome == PublishOutcome.ACCEPTED) {
            pending.awaited++;
            retainer.retain(pending.message, new Author(pending.user, pending.isWill), outcome -> {
                pending.retainedStored = outcome == PublishOutcome.ACCEPTED;
                pending.stepEnded(outcome);
            });
        }
    }

    private void advance(PublisherQueue queue) {
        // The lookup follows the retained write, so that a new subscriber finds the message one way or the other.
        for (PendingPublish next = queue.nextToResolve;
                next != null && next.stage == Stage.RETAINING && next.awaited == 0 && !next.behindRetained;
                next = queue.nextToResolve) {
            queue.nextToResolve = next.next;
            next.stage = Stage.RESOLVING;
            resolve(next);
        }
        for (PendingPublish next = queue.nextToRelease; next != null && mayRelease(next); next = queue.nextToRelease) {
            queue.nextToRelease = next.next;
            if (needsJournal(next)) {
                journal(next);
            } else {
                number(next);
            }
        }
        while (queue.first != null && queue.first.isFinished()) {
            PendingPublish finished = queue.removeFirst();
            if (queue.first == null) {
                publishers.remove(queue.key);
            }
            finish(finished, finished.outcome);
            finished.afterwards.forEach(Runnable::run);
        }
    }

    private void resolve(PendingPublish pending) {
        if (peers.members().size() == 1 || !pending.isToBeSent()) {
            pending.route = Route.NOWHERE;
            return;
        }
        pending.route = routes.cached(pending.message.topic());
        if (pending.route == null) {
            routes.lookUp(pending.message.topic(), route -> {
                pending.route = route;
                pending.publisher.wake();
            });
        } else {
            cacheHits++;
        }
    }

    private boolean mayRelease(PendingPublish pending) {
        return pending.stage == Stage.RESOLVING
                && pending.route != null
                && toResend.isEmpty()
                && (pending.publisher.journaling == 0 || needsJournal(pending));
    }

    private static boolean needsJournal(PendingPublish pending) {
        return pending.journal != null && pending.isToBeSent();
    }

    private void journal(PendingPublish pending) {
        pending.stage = Stage.JOURNALING;
        pending.publisher.journaling++;
        journaling.add(pending);
        pending.journalNumber = ++lastJournaled;
        pending.journalIds = Stream.concat(
                        pending.journalIds.stream(), Stream.of(MessageId.journaled(peers.self(), lastJournaled)))
                .toList();
        Objects.requireNonNull(pending.journal).accept(pending.journalIds);
        awaitJournal(pending);
    }

    private void awaitJournal(PendingPublish pending) {
        pending.awaited = 1;
        storage.whenStored(
                peers.inThisView(() -> pending.stepEnded(PublishOutcome.ACCEPTED)),
                peers.inThisView(() -> pending.stepEnded(PublishOutcome.STORAGE_FULL)));
    }

    private void sendJournaled() {
        while (toResend.isEmpty()
                && !journaling.isEmpty()
                && journaling.getFirst().awaited == 0
                && journaling.getFirst().route != null) {
            PendingPublish pending = journaling.removeFirst();
            pending.publisher.journaling--;
            pending.publisher.wake();
            number(pending);
        }
    }

    private void resend() {
        while (!toResend.isEmpty() && toResend.getFirst().route != null) {
            PendingPublish pending = toResend.removeFirst();
            send(pending);
            pending.publisher.wake();
            if (toResend.isEmpty()) {
                publishers.values().forEach(PublisherQueue::wake);
            }
        }
    }

    private void number(PendingPublish pending) {
        pending.stage = Stage.SENT;
        pending.routed = new RoutedMessage(
                peers.self(),
                ++lastSequence,
                pending.message,
                pending.journalIds,
                !pending.isOrdinary(),
                pending.clientId,
                pending.stream,
                0);
        if (pending.message.retain()) {
            retainedOrder.sent(pending);
        }
        send(pending);
    }

    private void send(PendingPublish pending) {
        pending.awaited = 0;
        if (pending.isToBeSent()) {
            if (pending.journalNumber != 0 && !unsent.isEmpty()) {
                pending.routed = pending.routed().withLastUnsent(unsent.last());
            }
            sender.send(pending, Objects.requireNonNull(pending.route));
        } else if (pending.journalNumber != 0) {
            unsent.add(pending.journalNumber);
        }
    }

    private void finish(PendingPublish pending, PublishOutcome outcome) {
        bytes -= pending.message.weight();
        if (outcome != PublishOutcome.ACCEPTED && pending.isOrdinary()) {
            stats.add(Count.PUBLISHES_REFUSED, 1);
        }
        sampler.finished(pending, outcome);
        if (pending.done != null) {
            pending.done.accept(outcome);
        }
        if (pending.journalNumber != 0 && unsent.contains(pending.journalNumber)) {
            // The caller has just taken it out of the journal.
            storage.whenStored(() -> unsent.remove(pending.journalNumber));
        }
    }

    private void afterOpenPublishes(Runnable passed) {
        Countdown queues = new Countdown(() -> lease.then(passed));
        publishers.values().forEach(queue -> queue.afterLast(queues.add()));
        queues.start();
    }

    private Stream<PendingPublish> open() {
        return publishers.values().stream()
                .flatMap(PublisherQueue::stream)
                .sorted(Comparator.comparingLong(pending -> pending.admission));
    }
}
