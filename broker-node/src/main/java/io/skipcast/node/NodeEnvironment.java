package io.skipcast.node;

import io.skipcast.node.history.HistoryReader;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.options.OptionsFormat;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Network;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Recovered;
import io.skipcast.node.storage.log.Disk;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Everything outside a node: real in a broker, simulated in the tests. */
public record NodeEnvironment(
        Clock clock,
        RandomGenerator random,
        Network network,
        Disk disk,
        Recovered recovered,
        QueueBudget queues,
        Supplier<List<HistoryReader>> histories,
        OfflineRights rights,
        OptionsFormat optionsFormat,
        Stats stats,
        NodeListener listener) {}
