package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.TopicPlacement;
import io.skipcast.broker.internal.monitor.StatusBoard;
import java.util.List;
import java.util.Optional;

/** Where each topic's subscribers should connect. Any thread may ask, and asking keeps no state. */
interface PlacementDirectory {
    TopicPlacement placement(String topic);

    /** The broker for one more subscriber, or empty while this one is in no cluster. */
    Optional<ClusterStatus.Member> brokerFor(String topic);

    /** Without a plan, every topic belongs where the client already is. */
    static PlacementDirectory here(StatusBoard board) {
        return new PlacementDirectory() {
            @Override
            public TopicPlacement placement(String topic) {
                List<String> self = List.of(board.cluster().self());
                return new TopicPlacement(
                        topic, TopicPlacement.Mode.AGGREGATED, TopicPlacement.DecidedBy.POLICY, self, 0, 0, 1);
            }

            @Override
            public Optional<ClusterStatus.Member> brokerFor(String topic) {
                ClusterStatus cluster = board.cluster();
                return cluster.brokers().stream()
                        .filter(broker -> broker.name().equals(cluster.self()))
                        .findFirst();
            }
        };
    }
}
