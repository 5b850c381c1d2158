package io.skipcast.node.membership;

import java.util.List;

/** Picks a broker for a name, the same on every broker, and so that a change of members moves few names. */
public final class Rendezvous {
    private Rendezvous() {}

    public static long owner(String name, List<Long> brokers) {
        long owner = brokers.get(0);
        long best = Long.MIN_VALUE;
        for (long broker : brokers) {
            long score = mix(mix(broker) + name.hashCode());
            if (score > best) {
                best = score;
                owner = broker;
            }
        }
        return owner;
    }

    /** The finaliser of SplitMix64. */
    private static long mix(long value) {
        long z = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return z ^ (z >>> 31);
    }
}
