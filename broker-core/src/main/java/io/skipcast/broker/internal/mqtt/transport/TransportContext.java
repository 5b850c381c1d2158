package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.refusal.RefusalLog;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;

/** What every connection of a broker shares. */
public record TransportContext(
        Loop node,
        Gateway gateway,
        Gatekeeper gatekeeper,
        QueueBudget queues,
        Stats stats,
        TransportOptions options,
        ConnectionLimits limits,
        RefusalLog refusals,
        ClientTraces traces) {}
