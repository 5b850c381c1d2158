package io.skipcast.benchmarks.faults;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Accounts for every message. Each publisher numbers its own from 0, and each subscriber should get them all. */
final class DeliveryLedger {
    private static final int MAX_NOTES = 500;

    /** One publisher's messages. */
    record Source(String name, int qos) {}

    /** Acknowledgements count messages. The rest count deliveries, of which each message is due one per subscriber. */
    record Totals(int qos, long acknowledged, long delivered, long lost, long repeated, long reordered) {
        boolean isClean() {
            return acknowledged > 0 && lost == 0 && reordered == 0 && (qos == 1 || repeated == 0);
        }
    }

    private record Route(Source source, String subscriber) {}

    private static final class Arrivals {
        final BitSet seen = new BitSet();
        long repeated;
        long reordered;
    }

    private final Consumer<String> notes;
    private final Map<Source, BitSet> acknowledged = new HashMap<>();
    private final Set<String> subscribers = new HashSet<>();
    private final Map<Route, Arrivals> arrivals = new HashMap<>();
    private int noted;

    DeliveryLedger(Consumer<String> notes) {
        this.notes = notes;
    }

    synchronized void expect(String subscriber) {
        subscribers.add(subscriber);
    }

    synchronized void acknowledged(Source source, int sequence) {
        acknowledged.computeIfAbsent(source, key -> new BitSet()).set(sequence);
    }

    synchronized void received(String subscriber, Source source, int sequence) {
        Arrivals got = arrivalsOf(source, subscriber);
        int next = got.seen.length();
        if (got.seen.get(sequence)) {
            got.repeated++;
            if (source.qos() == 2) {
                note("REPEATED: " + subscriber + " got " + source.name() + " #" + sequence + " again");
            }
        } else if (sequence < next || skipsAcknowledged(source, next, sequence)) {
            got.reordered += sequence < next ? 1 : 0;
            note((sequence < next ? "REORDERED: " : "GAP: ") + subscriber + " got " + source.name() + " #" + sequence
                    + " after #" + (next - 1));
        }
        got.seen.set(sequence);
    }

    synchronized Totals totals(int qos) {
        List<Source> sources = sources(qos);
        long delivered = 0;
        long lost = 0;
        long repeated = 0;
        long reordered = 0;
        for (Source source : sources) {
            for (String subscriber : subscribers) {
                Arrivals got = arrivalsOf(source, subscriber);
                delivered += got.seen.cardinality();
                lost += missing(source, subscriber).cardinality();
                repeated += got.repeated;
                reordered += got.reordered;
            }
        }
        long count = sources.stream()
                .mapToLong(source -> acknowledgedOf(source).cardinality())
                .sum();
        return new Totals(qos, count, delivered, lost, repeated, reordered);
    }

    synchronized void noteLosses() {
        for (Source source : acknowledged.keySet()) {
            for (String subscriber : subscribers) {
                BitSet lost = missing(source, subscriber);
                if (!lost.isEmpty()) {
                    notes.accept("LOST: %s lacks %d of %s, from #%d to #%d"
                            .formatted(
                                    subscriber,
                                    lost.cardinality(),
                                    source.name(),
                                    lost.nextSetBit(0),
                                    lost.length() - 1));
                }
            }
        }
    }

    /** A refused message leaves a gap too, which is no news. */
    private boolean skipsAcknowledged(Source source, int from, int to) {
        BitSet all = acknowledged.get(source);
        return all != null && !all.get(from, to).isEmpty();
    }

    private List<Source> sources(int qos) {
        return acknowledged.keySet().stream()
                .filter(source -> source.qos() == qos)
                .toList();
    }

    private BitSet missing(Source source, String subscriber) {
        BitSet missing = (BitSet) acknowledgedOf(source).clone();
        missing.andNot(arrivalsOf(source, subscriber).seen);
        return missing;
    }

    private BitSet acknowledgedOf(Source source) {
        return Objects.requireNonNull(acknowledged.get(source));
    }

    private Arrivals arrivalsOf(Source source, String subscriber) {
        return arrivals.computeIfAbsent(new Route(source, subscriber), key -> new Arrivals());
    }

    private void note(String anomaly) {
        if (noted++ < MAX_NOTES) {
            notes.accept(anomaly);
        }
    }
}
