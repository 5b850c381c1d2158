package io.skipcast.broker.internal.transport;

import io.skipcast.broker.internal.gate.Gatekeeper;
import io.skipcast.broker.internal.loop.Loop;
import io.skipcast.broker.internal.queue.QueueBudget;
import io.skipcast.broker.internal.session.Gateway;
import io.skipcast.broker.internal.stats.Stats;

/** What every connection of a broker shares. */
record Services(
        Loop core,
        Gateway gateway,
        Gatekeeper gatekeeper,
        QueueBudget queues,
        Stats stats,
        TransportOptions options,
        Capacity capacity) {}
