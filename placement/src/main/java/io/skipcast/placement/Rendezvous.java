package io.skipcast.placement;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Weighted rendezvous hashing. Every JVM gives the same answer, and a broker that leaves moves only its own keys. */
final class Rendezvous {
    private final long key;
    private @Nullable String best;
    private double bestScore = Double.NEGATIVE_INFINITY;

    Rendezvous(long key) {
        this.key = mix(key);
    }

    /** FNV-1a over the characters, then mixed. */
    static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return mix(hash);
    }

    /** A broker of weight 0 wins only against others of weight 0. */
    void offer(String broker, int weight) {
        double uniform = ((mix(key ^ hash(broker)) >>> 12) + 0.5) * 0x1p-52;
        double score = weight == 0 ? -uniform : -weight / StrictMath.log(uniform);
        if (score > bestScore) {
            best = broker;
            bestScore = score;
        }
    }

    Optional<String> winner() {
        return Optional.ofNullable(best);
    }

    /** SplitMix64's finaliser. */
    private static long mix(long value) {
        long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
