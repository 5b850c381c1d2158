package io.skipcast.benchmarks.containment;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A time that is measured once or a few times. All are shown, in their order. */
final class Seconds {
    private final List<Double> values = new ArrayList<>();

    void add(double seconds) {
        values.add(seconds);
    }

    double mean() {
        return values.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
    }

    static String show(double seconds) {
        return String.format(Locale.ROOT, "%.2f", seconds);
    }

    @Override
    public String toString() {
        return values.stream().map(Seconds::show).collect(Collectors.joining(", "));
    }
}
