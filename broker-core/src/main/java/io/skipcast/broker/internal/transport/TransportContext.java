package io.skipcast.broker.internal.transport;

import io.skipcast.broker.internal.gate.Gatekeeper;
import io.skipcast.broker.internal.loop.Loop;
import io.skipcast.broker.internal.refusal.RefusalLog;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.session.Gateway;
import io.skipcast.node.stats.Stats;

/** What every connection of a broker shares. */
record TransportContext(
        Loop core,
        Gateway gateway,
        Gatekeeper gatekeeper,
        QueueBudget queues,
        Stats stats,
        TransportOptions options,
        ConnectionLimits limits,
        RefusalLog refusals) {}
