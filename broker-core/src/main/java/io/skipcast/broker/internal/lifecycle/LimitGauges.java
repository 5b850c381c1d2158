package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.metrics.Metrics;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Exports the limits that are in force, so that an alert can compare a gauge with its limit. */
final class LimitGauges {
    private LimitGauges() {}

    static void register(Settings settings, Metrics metrics) {
        HeapShares heap = HeapShares.of(settings);
        Map<Setting<?>, Number> fromTheHeap = Map.of(
                Keys.CONNECTIONS, heap.connections(),
                Keys.USER_CONNECTIONS, heap.userConnections(),
                Keys.BROKER_QUEUES, heap.queueBytes(),
                Keys.SOCKET_BUFFERS, heap.socketBytes(),
                Keys.PARTIAL_PACKETS, heap.partialPacketBytes(),
                Keys.SESSION_MEMORY, heap.sessionMemoryBytes(),
                Keys.WILLS, heap.willBytes(),
                Keys.REPLAY_CACHE, heap.replayCacheBytes());
        for (Setting<?> setting : Keys.all()) {
            if (setting.key().startsWith("limits.") || setting.equals(Keys.PUBLISH_BUFFER)) {
                settings.find(setting)
                        .map(LimitGauges::inBaseUnits)
                        .or(() -> Optional.ofNullable(fromTheHeap.get(setting)))
                        .ifPresent(value -> metrics.limit(setting.key(), value));
            }
        }
    }

    private static Number inBaseUnits(Object value) {
        return value instanceof Duration time ? time.toMillis() / 1e3 : (Number) value;
    }
}
