package io.skipcast.node.membership;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.TypedJournal;
import java.util.random.RandomGenerator;

/** The parts of a node that its protocols share. */
public record Parts(
        Frames frames,
        Peers peers,
        LeaseGate serving,
        TypedJournal ledger,
        Clock clock,
        RandomGenerator random,
        Stats stats) {}
