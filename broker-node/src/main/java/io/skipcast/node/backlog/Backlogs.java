package io.skipcast.node.backlog;

import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.options.OptionsFormat;
import io.skipcast.node.pacing.TopicPacer;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.stats.LogText;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Shard;
import io.skipcast.node.storage.ShardContents;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This broker's session shards: it assembles this package, and is the sessions' one way into it. */
public final class Backlogs {
    private static final Logger LOG = LoggerFactory.getLogger(Backlogs.class);
    private static final long WARNING_MILLIS = 30_000;
    private static final int NAMED_IN_WARNING = 5;

    /** The sessions, which hear what comes and goes with a shard. */
    public interface Listener {
        /** A current backlog has been loaded. */
        void loaded(Backlog backlog);

        void loaded(SessionShard shard, long key, Entries.WillEntry will);

        boolean isInUse(Backlog backlog);

        /** Let go of all that is in the shard. Nothing is written to it any more. */
        void closing(SessionShard shard);
    }

    /** What became of a message. {@code refused} if some session missed it for lack of room. */
    public record Stored(boolean any, boolean refused) {}

    private final String brokerName;
    private final Storage storage;
    private final Clock clock;
    private final BacklogContext context;
    private final Remnants remnants;
    private final Transmissions transmissions;
    private final Reclaimer reclaimer;
    private final BacklogCopies copies;
    private final List<SessionShard> shards = new ArrayList<>();
    private long warnAtMillis = Long.MIN_VALUE;

    public Backlogs(
            String brokerName,
            Peers peers,
            LeaseGate lease,
            Slices slices,
            Storage storage,
            Pipeline pipeline,
            Clock clock,
            RandomGenerator random,
            QueueBudget budget,
            OfflineRights rights,
            OptionsFormat optionsFormat,
            Stats stats) {
        this.brokerName = brokerName;
        this.storage = storage;
        this.clock = clock;
        context = new BacklogContext(budget, stats, random, rights, optionsFormat);
        remnants = new Remnants(peers, lease, storage, this::find);
        transmissions = new Transmissions(storage, lease, slices, clock, remnants);
        reclaimer = new Reclaimer(peers, lease, storage, pipeline, remnants, stats);
        copies = new BacklogCopies(peers, shards, remnants);
    }

    public BacklogCopies copies() {
        return copies;
    }

    public ShardContents open(Shard store, Listener sessions) {
        SessionShard shard = new SessionShard(store, context, new Loading(sessions));
        shards.add(shard);
        return shard;
    }

    /** The shard for new sessions and wills. Every member has one in each view that serves. */
    public SessionShard home() {
        return shards.stream()
                .filter(shard -> shard.store.identity().home().equals(brokerName))
                .findFirst()
                .orElseThrow();
    }

    public Backlog create(Entries.SessionEntry session) {
        return home().create(session);
    }

    /** The messages that this broker has been sent. */
    public SeenSequences seen() {
        return context.seen;
    }

    /** Call it first for each routed message. True if the message is news to any session. */
    public boolean note(RoutedMessage routed) {
        boolean fresh = context.seen.note(routed);
        for (int i = 0; i < shards.size(); i++) {
            SessionShard shard = shards.get(i);
            shard.startDispatch();
            fresh |= shard.inherited != null && shard.inherited.note(routed);
        }
        return fresh;
    }

    /** The origin may never hear of the refusal, and send the message again, to this broker or to a shard's next owner. */
    public void noteRefusal(RoutedMessage routed) {
        shards.forEach(shard -> shard.seen().noteRefusal(routed));
    }

    /** For the message last noted. A repeat of one that may have been refused is refused too. */
    public boolean mayHaveRefused(RoutedMessage routed) {
        for (int i = 0; i < shards.size(); i++) {
            if (shards.get(i).seen().mayHaveRefused(routed)) {
                return true;
            }
        }
        return context.seen.mayHaveRefused(routed);
    }

    /** Call it once nothing that was published in an earlier view is open any more. */
    public void catchUp(List<Long> members) {
        shards.forEach(shard -> shard.inherited = null);
        context.seen.keepOnly(members);
    }

    /**
     * Stores a message in each shard that has one of the feeds.
     *
     * @param refuse whether to refuse it even where there is room
     * @param overflowed hears of each backlog whose rule calls for more than dropping a message
     */
    public Stored store(
            RoutedMessage routed,
            List<String> feedNames,
            @Nullable Backlog publisher,
            boolean refuse,
            BiConsumer<Backlog, Overflow> overflowed) {
        QueueBudget.Rule rule = context.budget.rule(routed.message().topic());
        boolean any = false;
        boolean refused = false;
        for (int i = 0; i < shards.size(); i++) {
            SessionShard shard = shards.get(i);
            if (shard.seen().isFresh()) {
                long before = shard.store.nextSequence();
                refused |= !(rule == null
                        ? shard.store(routed, feedNames, publisher, refuse)
                        : shard.storeRuled(
                                routed,
                                feedNames,
                                rule,
                                refuse,
                                backlog -> overflowed.accept(backlog, rule.overflow())));
                any |= shard.store.nextSequence() > before;
            }
        }
        return new Stored(any, refused);
    }

    /** Starts to send a session its messages: those of its remnants first. */
    public void connect(
            Backlog backlog,
            List<Cursor.Remnant> itsRemnants,
            ConnectedClient client,
            int receiveMaximum,
            Consumer<Runnable> whenDrained,
            Supplier<TopicPacer> pacer) {
        assert backlog.sender == null && backlog.session().state() == Backlog.State.CURRENT
                : "one connection reads a backlog";
        BacklogSender sender =
                new BacklogSender(backlog, itsRemnants, client, receiveMaximum, whenDrained, pacer, transmissions);
        backlog.sender = sender;
        sender.start();
    }

    /** The session goes on elsewhere. What still waits here stays, for it to read. */
    public void leaveBehind(Backlog backlog) {
        backlog.close(Backlog.State.REMNANT);
        if (backlog.isRead()) {
            backlog.delete();
        } else {
            remnants.add(backlog);
        }
    }

    /** The session has ended. */
    public void discard(Backlog backlog) {
        reclaimer.discard(backlog);
    }

    /** For a move that did not happen. */
    public void abandon(Backlog arriving) {
        arriving.delete();
    }

    public boolean hasRemnants(String clientId) {
        return !remnants.of(clientId).isEmpty();
    }

    /** Discards the remnants of a client id here that fail the test, and describes the rest. */
    public List<Cursor.Remnant> keepRemnants(String clientId, Predicate<Entries.SessionEntry> belongs) {
        remnants.of(clientId).stream()
                .filter(remnant -> !belongs.test(remnant.session()))
                .toList()
                .forEach(reclaimer::discard);
        return remnants.of(clientId).stream().map(Backlog::asRemnant).toList();
    }

    public void tick() {
        transmissions.tick();
        reclaimer.advance();
        if (clock.millis() >= warnAtMillis
                && (storage.nearlyFull() || shards.stream().anyMatch(shard -> !shard.hasRoom()))) {
            warn();
        }
    }

    /** False if there was nothing to do. */
    public boolean advance() {
        context.openRuns.flushAll();
        return transmissions.flush();
    }

    private Optional<Backlog> find(Cursor.Address address) {
        return shards.stream()
                .filter(shard -> shard.store.id() == address.shardId())
                .findFirst()
                .map(shard -> shard.backlogs.get(address.backlogId()));
    }

    private void warn() {
        warnAtMillis = clock.millis() + WARNING_MILLIS;
        PriorityQueue<Map.Entry<Backlog, Long>> largest = new PriorityQueue<>(Map.Entry.comparingByValue());
        shards.forEach(shard -> shard.backlogs.values().forEach(backlog -> {
            largest.add(Map.entry(backlog, backlog.ownBytes()));
            if (largest.size() > NAMED_IN_WARNING) {
                largest.remove();
            }
        }));
        String refusal = shards.stream()
                .filter(shard -> !shard.hasRoom())
                .findFirst()
                .map(shard -> " New messages that need storing are refused, since " + shard.whyFull() + ".")
                .orElse("");
        LOG.warn(
                "The storage holds {} of the {} bytes that it may ({}).{} The sessions that hold the most: {}",
                storage.usedBytes(),
                storage.capacityBytes(),
                storage.bound(),
                refusal,
                largest.stream()
                        .filter(entry -> entry.getValue() > 0)
                        .sorted(Map.Entry.<Backlog, Long>comparingByValue().reversed())
                        .map(entry ->
                                LogText.quote(entry.getKey().session().clientId()) + " " + entry.getValue() + " bytes")
                        .toList());
    }

    private final class Loading implements SessionShard.Listener {
        private final Listener sessions;

        Loading(Listener sessions) {
            this.sessions = sessions;
        }

        @Override
        public void loaded(Backlog backlog) {
            switch (backlog.session().state()) {
                case CURRENT -> sessions.loaded(backlog);
                case REMNANT -> remnants.add(backlog);
                case DISCARDED, ARRIVING -> reclaimer.add(backlog);
            }
        }

        @Override
        public void loaded(SessionShard shard, long key, Entries.WillEntry will) {
            sessions.loaded(shard, key, will);
        }

        @Override
        public boolean isInUse(Backlog backlog) {
            return sessions.isInUse(backlog);
        }

        @Override
        public void closing(SessionShard shard) {
            sessions.closing(shard);
            shard.backlogs.values().forEach(remnants::remove);
            shards.remove(shard);
        }
    }
}
