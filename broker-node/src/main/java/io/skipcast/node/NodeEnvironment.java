package io.skipcast.node;

import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Network;
import io.skipcast.node.session.Audience;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Journal;
import io.skipcast.node.storage.Replicas;
import java.util.random.RandomGenerator;

/** Everything outside a node: real in a broker, simulated in the tests. */
public record NodeEnvironment(
        Clock clock,
        RandomGenerator random,
        Network network,
        Journal journal,
        Replicas replicas,
        Audience.Factory audiences,
        QueueBudget queues,
        Stats stats,
        NodeListener listener) {}
