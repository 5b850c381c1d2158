package io.skipcast.spring;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.PluginStatus;
import java.util.Locale;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up while the broker routes messages, and down only when waiting cannot help. */
final class BrokerHealth implements HealthIndicator {
    private final Broker broker;

    BrokerHealth(Broker broker) {
        this.broker = broker;
    }

    @Override
    public Health health() {
        ClusterStatus cluster = broker.cluster();
        Health.Builder health = switch (cluster.state()) {
            case READY -> Health.up();
            case JOINING, PAUSED, DRAINING -> Health.outOfService();
            case STOPPED -> Health.down();
        };
        health.withDetail("broker", cluster.self())
                .withDetail("state", cluster.state().name().toLowerCase(Locale.ROOT))
                .withDetail(
                        "brokers",
                        cluster.brokers().stream()
                                .map(ClusterStatus.Member::name)
                                .toList());
        if (cluster.leader() != null) {
            health.withDetail("leader", cluster.leader());
        }
        if (!cluster.waitingFor().isEmpty()) {
            health.withDetail("waitingFor", cluster.waitingFor());
        }
        for (PluginStatus plugin : broker.plugins()) {
            if (plugin.failure() != null) {
                health.withDetail("plugin." + plugin.name(), plugin.failure());
            }
        }
        return health.build();
    }
}
