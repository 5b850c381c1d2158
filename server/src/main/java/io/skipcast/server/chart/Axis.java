package io.skipcast.server.chart;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Maps values to the range 0 to 1, with round ends and ticks. */
record Axis(double min, double max, boolean logarithmic, List<Double> ticks) {
    static Axis around(DoubleStream values, boolean logarithmic) {
        DoubleSummaryStatistics range = values.summaryStatistics();
        return logarithmic ? decades(range.getMin(), range.getMax()) : linear(range.getMin(), range.getMax());
    }

    double fraction(double value) {
        return logarithmic ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);
    }

    private static Axis decades(double least, double most) {
        int first = (int) Math.floor(Math.log10(least));
        int last = Math.max(first + 1, (int) Math.ceil(Math.log10(most)));
        List<Double> ticks = new ArrayList<>();
        for (int power = last; power >= first; power -= 1 + (last - first) / 7) {
            ticks.add(Math.pow(10, power));
        }
        return new Axis(Math.pow(10, first), Math.pow(10, last), true, ticks);
    }

    /** Always shows zero, so that lengths compare truly. */
    private static Axis linear(double least, double most) {
        double low = Math.min(0, least);
        double high = most > 0 ? most : low < 0 ? 0 : 1;
        double rough = (high - low) / 6;
        double decade = Math.pow(10, Math.floor(Math.log10(rough)));
        double step = decade
                * DoubleStream.of(1, 2, 5)
                        .filter(times -> times * decade >= rough)
                        .findFirst()
                        .orElse(10);
        int first = (int) Math.floor(low / step);
        int last = (int) Math.ceil(high / step);
        return new Axis(
                first * step,
                last * step,
                false,
                IntStream.rangeClosed(first, last).mapToObj(i -> i * step).toList());
    }
}
