package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Markdown;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Repeated measurements of one thing. */
final class Figures {
    private final List<Double> values = new ArrayList<>();

    void add(double value) {
        values.add(value);
        Collections.sort(values);
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    double median() {
        return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
    }

    double max() {
        return values.get(values.size() - 1);
    }

    /** The median, and in brackets the least and the most. */
    @Override
    public String toString() {
        String median = Markdown.show(median());
        return values.size() == 1
                ? median
                : median + " (" + Markdown.show(values.get(0)) + "–" + Markdown.show(values.get(values.size() - 1))
                        + ")";
    }
}
