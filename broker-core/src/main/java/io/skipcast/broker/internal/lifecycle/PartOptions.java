package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.embedded.PublishLimits;
import io.skipcast.broker.internal.mqtt.transport.TransportOptions;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import io.skipcast.node.NodeOptions;
import io.skipcast.node.coordinator.PlacementOptions;
import io.skipcast.node.history.ReplayOptions;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.queue.UserLimits;
import io.skipcast.node.retained.RetainedOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.session.SessionOptions;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.StorageOptions;
import io.skipcast.placement.Planner;
import io.skipcast.placement.StandardPolicy;
import io.skipcast.placement.WidthPolicy;
import java.time.Duration;
import java.util.Set;

/** Turns settings into the options of each part. */
final class PartOptions {

    private PartOptions() {}

    static int eventLoops(Settings settings) {
        return settings.find(Keys.EVENT_LOOPS).orElse(Runtime.getRuntime().availableProcessors());
    }

    /**
     * @param evictedFrom the size of the view from which the broker was last evicted, or 0. Such a broker may be on the
     *     small side of a split, so it must not found a cluster of its own, even where no data directory tells it so.
     * @param diskBytes what the disk could hold for the broker, but for its limit
     */
    static NodeOptions node(ValidatedConfig config, int evictedFrom, long diskBytes) {
        Settings settings = config.settings();
        boolean continueOnSplit = settings.get(Keys.ON_SPLIT).equals("continue");
        boolean mayFound = evictedFrom == 0 || continueOnSplit;
        ClusterOptions cluster = new ClusterOptions(
                ValidatedConfig.clustered(settings),
                settings.get(Keys.LEASE).toMillis(),
                settings.get(Keys.EVICTION).toMillis(),
                continueOnSplit,
                Math.max(settings.find(Keys.BOOTSTRAP_SIZE).orElse(1), mayFound ? 1 : evictedFrom / 2 + 1),
                settings.get(Keys.FORCE_START) && mayFound);
        RoutingOptions routing = new RoutingOptions(
                settings.get(Keys.TREE_DEGREE),
                HeapShares.of(settings).routeCacheBytes(),
                settings.get(Keys.ROUTE_WINDOW),
                settings.get(Keys.ROUTE_LINGER).toMillis());
        SessionOptions sessions = new SessionOptions(
                settings.get(Keys.SUBSCRIPTIONS),
                settings.get(Keys.MAX_STORED_IN_FLIGHT),
                settings.get(Keys.DRAIN_RATE),
                HeapShares.of(settings).sessionMemoryBytes(),
                HeapShares.of(settings).willBytes(),
                settings.get(Keys.CONNACK_TIMEOUT).toMillis(),
                SessionOptions.Spreading.DEFAULTS,
                new ReplayOptions(settings.get(Keys.REPLAYS), settings.get(Keys.USER_REPLAYS)));
        return new NodeOptions(
                cluster,
                routing,
                sessions,
                storage(settings, diskBytes),
                new RetainedOptions(
                        settings.find(Keys.RETAINED).orElse(Long.MAX_VALUE),
                        HeapShares.of(settings).retainedIndexBytes()),
                placement(config),
                users(settings, diskBytes));
    }

    /**
     * A user gets half of each thing that all share. Its {@code stored} limit may give it more of the room for retained
     * messages, but no limit gives it more of the heap: one that suits a disk would let it take all.
     */
    private static UserLimits users(Settings settings, long diskBytes) {
        HeapShares heap = HeapShares.of(settings);
        long subscriptions = settings.find(Keys.USER_SUBSCRIPTIONS).orElse(0);
        long stored = settings.find(Keys.USER_STORED).orElse(0L);
        // The disk also holds standby copies of as much again.
        long room = Math.min(diskBytes, storage(settings, diskBytes).limitBytes())
                / (ValidatedConfig.clustered(settings) ? 2 : 1);
        long retained = Math.min(room, settings.find(Keys.RETAINED).orElse(Long.MAX_VALUE));
        return new UserLimits(
                subscriptions == 0 ? Long.MAX_VALUE : subscriptions,
                heap.sessionMemoryBytes() / 2,
                settings.find(Keys.USER_STORED).orElse(Long.MAX_VALUE),
                Math.max(retained / 2, stored),
                heap.retainedIndexBytes() / 2,
                heap.willBytes() / 2);
    }

    private static PlacementOptions placement(ValidatedConfig config) {
        Settings settings = config.settings();
        WidthPolicy policy =
                config.plugins().placementPolicy().orElse(StandardPolicy.named(settings.get(Keys.PLACEMENT_POLICY)));
        return new PlacementOptions(
                new Planner(policy, settings.get(Keys.UNIT_FLOOR)),
                settings.find(Keys.HOP_LATENCY).map(Duration::toNanos).orElse(PlacementOptions.MEASURE),
                settings.find(Keys.SUBSCRIBER_COST).map(Duration::toNanos).orElse(PlacementOptions.MEASURE),
                settings.get(Keys.PLACEMENT_INTERVAL).toMillis(),
                settings.get(Keys.MOVE_RATE));
    }

    static TransportOptions transport(Settings settings) {
        return new TransportOptions(
                eventLoops(settings),
                settings.get(Keys.MAX_PACKET).intValue(),
                settings.get(Keys.TOPIC_LENGTH).intValue(),
                settings.get(Keys.TOPIC_LEVELS),
                HeapShares.of(settings).connections(),
                settings.get(Keys.CONNECT_RATE),
                settings.get(Keys.PUBLISH_RATE),
                settings.get(Keys.CONNECT_TIMEOUT),
                settings.find(Keys.MAX_KEEP_ALIVE)
                        .map(time -> (int) time.toSeconds())
                        .orElse(0),
                settings.find(Keys.MAX_SESSION_EXPIRY).map(Duration::toSeconds).orElse(ConnectRequest.NEVER_EXPIRES),
                settings.get(Keys.RECEIVE_MAXIMUM),
                settings.get(Keys.MAX_IN_FLIGHT),
                settings.get(Keys.TOPIC_ALIASES),
                HeapShares.of(settings).partialPacketBytes(),
                settings.get(Keys.ROUTE_WINDOW),
                HeapShares.of(settings).socketBytes(),
                Set.copyOf(settings.get(Keys.REFUSED_FILTERS)));
    }

    static UserQuotas userQuotas(Settings settings, Stats stats) {
        return new UserQuotas(
                settings.find(Keys.USER_CONNECTIONS)
                        .orElse(HeapShares.of(settings).userConnections()),
                settings.find(Keys.USER_PUBLISH_RATE).orElse(UserQuotas.UNLIMITED),
                stats);
    }

    static PublishLimits publishing(Settings settings) {
        return new PublishLimits(
                settings.get(Keys.PUBLISH_BUFFER),
                settings.get(Keys.EMBEDDING_WAIT),
                settings.get(Keys.MAX_PACKET).intValue(),
                settings.get(Keys.TOPIC_LENGTH).intValue(),
                settings.get(Keys.TOPIC_LEVELS));
    }

    static QueueBudget queues(Settings settings, Stats stats) {
        return new QueueBudget(
                settings.get(Keys.CLIENT_QUEUE),
                HeapShares.of(settings).queueBytes(),
                settings.get(Keys.OVERFLOW),
                stats);
    }

    private static StorageOptions storage(Settings settings, long diskBytes) {
        long diskLimit = settings.find(Keys.DISK).orElse(Long.MAX_VALUE / 2);
        long limit = settings.find(Keys.DATA_DIR).isPresent()
                ? diskLimit
                : Math.min(diskLimit, HeapShares.of(settings).storedBytes());
        return new StorageOptions(
                limit,
                (limit == diskLimit ? Keys.DISK : Keys.STORED).key(),
                StorageOptions.segmentBytesFor(Math.min(limit, diskBytes)),
                settings.get(Keys.FSYNC_MILLIS),
                settings.find(Keys.MIN_COPIES).orElse(1),
                settings.get(Keys.ABSENT_COPY_WAIT).toMillis(),
                StorageOptions.LOAD_STEP);
    }
}
