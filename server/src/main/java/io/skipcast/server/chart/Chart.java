package io.skipcast.server.chart;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A chart of lines or of bars, drawn as SVG.
 *
 * <pre>{@code
 * Chart delay = new Chart("Delay").logX("brokers").y("ms").line("random", brokers, millis);
 * Chart traffic = new Chart("Copies per publish").bar("random", 13.7, false).bar("threshold", 1.0, true);
 * Files.writeString(file, Chart.svg("Placement", 2, delay, traffic));
 * }</pre>
 */
public final class Chart {
    private static final int WIDTH = 520;
    private static final int HEIGHT = 320;
    private static final int HEADING_HEIGHT = 44;
    private static final int TOP = 52;
    private static final int BOTTOM = HEIGHT - 52;
    private static final int LEFT = 72;
    private static final int RIGHT = WIDTH - 28;
    private static final int BAR_LEFT = 132;
    private static final int BAR_PITCH = 28;
    private static final int BAR_MARGINS = 64;
    private static final double LETTER_WIDTH = 6.8;
    /** Okabe and Ito's colours, which stay distinct for colour-blind readers. */
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9");

    private record Line(String name, double[] xs, double[] ys) {}

    private record Bar(String name, double value, boolean stressed) {}

    private final String title;
    private final List<Line> lines = new ArrayList<>();
    private final List<Bar> bars = new ArrayList<>();
    private final Map<String, Double> marks = new LinkedHashMap<>();
    private final StringBuilder svg = new StringBuilder();
    private String labelOfX = "";
    private String labelOfY = "";
    private boolean logX;
    private boolean logY;

    public Chart(String title) {
        this.title = title;
    }

    public Chart x(String label) {
        labelOfX = label;
        return this;
    }

    public Chart logX(String label) {
        logX = true;
        return x(label);
    }

    public Chart y(String label) {
        labelOfY = label;
        return this;
    }

    public Chart logY(String label) {
        logY = true;
        return y(label);
    }

    /** Values are finite, and positive on a logarithmic axis. A chart with several lines gets a legend. */
    public Chart line(String name, double[] xs, double[] ys) {
        lines.add(new Line(name, xs.clone(), ys.clone()));
        return this;
    }

    /** A labelled vertical rule among the lines. */
    public Chart mark(String label, double x) {
        marks.put(label, x);
        return this;
    }

    /** A horizontal bar, for a chart without lines. */
    public Chart bar(String name, double value, boolean stressed) {
        bars.add(new Bar(name, value, stressed));
        return this;
    }

    /** A whole SVG document, with the charts in a grid under a heading. */
    public static String svg(String heading, int columns, Chart... charts) {
        int width = columns * WIDTH;
        int[] tops = new int[(charts.length + columns - 1) / columns + 1];
        tops[0] = HEADING_HEIGHT;
        for (int i = 0; i < charts.length; i++) {
            int row = i / columns;
            tops[row + 1] = Math.max(tops[row + 1], tops[row] + charts[i].height());
        }
        int height = tops[tops.length - 1];
        StringBuilder page = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img"
                     font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#222">
                <title>%3$s</title>
                <rect width="%1$d" height="%2$d" fill="white"/>
                <text x="16" y="28" font-size="16" font-weight="bold">%3$s</text>
                """, width, height, escape(heading)));
        for (int i = 0; i < charts.length; i++) {
            page.append(format("<g transform=\"translate(%d %d)\">\n", i % columns * WIDTH, tops[i / columns]))
                    .append(charts[i].draw())
                    .append("</g>\n");
        }
        return page.append("</svg>\n").toString();
    }

    /** Three significant digits, with an exponent only at the extremes. */
    public static String number(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        boolean plain = value == 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e7);
        return plain ? rounded.toPlainString() : format("%.2e", value).replaceFirst("\\.?0*e\\+?(-?)0*", "e$1");
    }

    private int height() {
        return lines.isEmpty() ? Math.min(HEIGHT, BAR_MARGINS + BAR_PITCH * bars.size()) : HEIGHT;
    }

    private String draw() {
        svg.setLength(0);
        text(16, 22, "font-size=\"14\" font-weight=\"bold\"", title);
        if (!lines.isEmpty()) {
            drawLines();
        } else if (!bars.isEmpty()) {
            drawBars();
        }
        return svg.toString();
    }

    private void drawBars() {
        double longest = bars.stream().mapToDouble(Bar::value).max().orElseThrow();
        double pitch = (double) (height() - BAR_MARGINS) / bars.size();
        double y = 40;
        for (Bar bar : bars) {
            double length = longest > 0 ? bar.value() / longest * (RIGHT - 40 - BAR_LEFT) : 0;
            svg.append(format(
                    "<rect x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                    BAR_LEFT, y + 0.15 * pitch, length, 0.7 * pitch, bar.stressed() ? COLOURS.get(0) : "#b4bcc4"));
            text(BAR_LEFT - 8, y + pitch / 2 + 4, "text-anchor=\"end\"", bar.name());
            text(BAR_LEFT + length + 6, y + pitch / 2 + 4, "", number(bar.value()));
            y += pitch;
        }
    }

    private void drawLines() {
        DoubleStream xs = lines.stream().flatMapToDouble(line -> DoubleStream.of(line.xs()));
        Axis across =
                Axis.around(DoubleStream.concat(xs, marks.values().stream().mapToDouble(x -> x)), logX);
        Axis up = Axis.around(lines.stream().flatMapToDouble(line -> DoubleStream.of(line.ys())), logY);
        drawGrid(across, up);
        double legend = LEFT;
        for (int i = 0; i < lines.size(); i++) {
            Line line = lines.get(i);
            String stroke = "stroke-width=\"2\" stroke=\"" + COLOURS.get(i % COLOURS.size()) + "\"";
            String points = IntStream.range(0, line.xs().length)
                    .mapToObj(n -> format("%.1f,%.1f", toX(across, line.xs()[n]), toY(up, line.ys()[n])))
                    .collect(Collectors.joining(" "));
            svg.append("<polyline fill=\"none\" " + stroke + " points=\"" + points + "\"/>\n");
            if (lines.size() > 1) {
                rule(legend, TOP - 14, legend + 12, TOP - 14, stroke);
                text(legend + 15, TOP - 10, "", line.name());
                legend += 22 + LETTER_WIDTH * line.name().length();
            }
        }
        marks.forEach((label, value) -> {
            double x = toX(across, value);
            boolean toLeft = x > (LEFT + RIGHT) / 2.0;
            rule(x, TOP, x, BOTTOM, "stroke=\"#222\" stroke-dasharray=\"4 3\"");
            text(toLeft ? x - 6 : x + 6, TOP + 14, toLeft ? "text-anchor=\"end\"" : "", label);
        });
    }

    private void drawGrid(Axis across, Axis up) {
        for (double tick : across.ticks()) {
            rule(toX(across, tick), TOP, toX(across, tick), BOTTOM, "stroke=\"#e4e7ea\"");
            text(toX(across, tick), BOTTOM + 18, "text-anchor=\"middle\"", number(tick));
        }
        for (double tick : up.ticks()) {
            rule(LEFT, toY(up, tick), RIGHT, toY(up, tick), tick == 0 ? "stroke=\"#666\"" : "stroke=\"#e4e7ea\"");
            text(LEFT - 8, toY(up, tick) + 4, "text-anchor=\"end\"", number(tick));
        }
        text((LEFT + RIGHT) / 2.0, BOTTOM + 38, "text-anchor=\"middle\"", labelOfX);
        text(-(TOP + BOTTOM) / 2.0, 22, "text-anchor=\"middle\" transform=\"rotate(-90)\"", labelOfY);
    }

    private static double toX(Axis axis, double value) {
        return LEFT + axis.fraction(value) * (RIGHT - LEFT);
    }

    private static double toY(Axis axis, double value) {
        return BOTTOM - axis.fraction(value) * (BOTTOM - TOP);
    }

    private void rule(double fromX, double fromY, double toX, double toY, String style) {
        svg.append(format("<path d=\"M%.1f %.1fL%.1f %.1f\" %s/>\n", fromX, fromY, toX, toY, style));
    }

    private void text(double x, double y, String style, String text) {
        svg.append(format("<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, style, escape(text)));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("\\p{Cc}", " ");
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
