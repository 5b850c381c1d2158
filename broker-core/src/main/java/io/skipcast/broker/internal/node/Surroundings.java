package io.skipcast.broker.internal.node;

import io.skipcast.broker.internal.cluster.Clock;
import io.skipcast.broker.internal.cluster.Network;
import io.skipcast.broker.internal.queue.QueueBudget;
import io.skipcast.broker.internal.session.Audience;
import io.skipcast.broker.internal.stats.Stats;
import io.skipcast.broker.internal.store.Journal;
import io.skipcast.broker.internal.store.Replicas;
import java.util.random.RandomGenerator;

/** Everything outside a node: real in a broker, simulated in the tests. */
public record Surroundings(
        Clock clock,
        RandomGenerator random,
        Network network,
        Journal journal,
        Replicas replicas,
        Audience.Factory audiences,
        QueueBudget queues,
        Stats stats,
        NodeListener listener) {}
