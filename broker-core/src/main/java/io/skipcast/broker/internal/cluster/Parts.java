package io.skipcast.broker.internal.cluster;

import io.skipcast.broker.internal.stats.Stats;
import io.skipcast.broker.internal.store.Ledger;
import java.util.random.RandomGenerator;

/** The parts of a node that its protocols share. */
public record Parts(
        Frames frames, Peers peers, Serving serving, Ledger ledger, Clock clock, RandomGenerator random, Stats stats) {}
