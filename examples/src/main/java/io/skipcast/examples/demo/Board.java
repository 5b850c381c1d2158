package io.skipcast.examples.demo;

import static io.skipcast.examples.demo.Screen.format;

import io.skipcast.broker.TopicPlacement;
import io.skipcast.broker.TopicPlacement.Mode;
import io.skipcast.examples.demo.Screen.Ink;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The live table, under 80 columns wide. The plan is the brokers' word; seats, scores and timings are the subscribers'. */
final class Board implements AutoCloseable {
    private static final int BAR_CELLS = 16;
    private static final double FULL_BAR = 0.72;
    private static final long TERMINAL_MILLIS = 500;
    private static final long LOG_MILLIS = 5000;
    private static final String ROW = "%-15s %5s  %s %s  %s%s";

    private final Screen screen;
    private final Stage stage;
    private final Crowd crowd;
    private final List<Match> matches;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private boolean closed;

    Board(Screen screen, Stage stage, Crowd crowd, List<Match> matches) {
        this.screen = screen;
        this.stage = stage;
        this.crowd = crowd;
        this.matches = matches;
        crowd.latencies().read();
        long periodMillis = screen.isLive() ? TERMINAL_MILLIS : LOG_MILLIS;
        clock.scheduleWithFixedDelay(this::draw, 2 * TERMINAL_MILLIS, periodMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        clock.shutdown();
        if (!screen.isLive()) {
            draw();
        }
        closed = true;
        screen.keepBoard();
    }

    private synchronized void draw() {
        if (closed) {
            return;
        }
        List<TopicPlacement> plan = matches.stream()
                .map(match -> stage.witness().placement(match.topic()))
                .toList();
        List<String> lines = new ArrayList<>(List.of("", headline(plan.get(0).threshold()), heading()));
        for (int i = 0; i < matches.size(); i++) {
            lines.add(row(matches.get(i), plan.get(i)));
        }
        lines.add(traffic());
        screen.show(lines);
    }

    private String headline(double threshold) {
        String leader = Objects.requireNonNullElse(stage.witness().cluster().leader(), "(electing)");
        return format(
                "Leader %s   Subscribers %d   Live moves %d   Threshold %s (marked %s)",
                screen.paint(Ink.BOLD, leader),
                crowd.fans().size(),
                crowd.moves(),
                screen.paint(Ink.BOLD, format("%.0f%%", 100 * threshold)),
                screen.paint(Ink.RED, String.valueOf(mark())));
    }

    private String heading() {
        String popularity = format("%-" + BAR_CELLS + "s", "popularity");
        String brokers = perBroker(name -> stage.isRunning(name) ? name : "(" + name + ")");
        return screen.paint(
                Ink.FAINT,
                format(ROW, "topic", "score", popularity, "    ", format("%-21s", "mode, decided by"), brokers));
    }

    private String row(Match match, TopicPlacement place) {
        Ink ink = place.mode() == Mode.DISTRIBUTED ? Ink.YELLOW : Ink.CYAN;
        String mode = format("%-11s %-9s", place.mode(), place.decidedBy()).toLowerCase(Locale.ROOT);
        Map<String, Long> seats = crowd.seats(match);
        return format(
                ROW,
                match.topic(),
                crowd.score(match),
                bar(place, ink),
                format("%3.0f%%", 100 * place.popularity()),
                screen.paint(ink, mode),
                perBroker(name -> seats.containsKey(name) ? seats.get(name).toString() : "."));
    }

    private String bar(TopicPlacement place, Ink ink) {
        long filled = (long) Math.ceil(place.popularity() / FULL_BAR * BAR_CELLS);
        long thresholdCell = (long) (place.threshold() / FULL_BAR * BAR_CELLS);
        StringBuilder bar = new StringBuilder();
        for (int cell = 0; cell < BAR_CELLS; cell++) {
            if (cell == thresholdCell) {
                bar.append(screen.paint(Ink.RED, String.valueOf(mark())));
            } else {
                bar.append(cell < filled ? screen.paint(ink, String.valueOf(screen.glyph('■', '#'))) : " ");
            }
        }
        return bar.toString();
    }

    private String traffic() {
        Latencies.Reading reading = crowd.latencies().read();
        if (reading.perSecond() == 0) {
            return "No deliveries just now";
        }
        return format(
                "%,.0f deliveries/s   Kafka to subscriber: median %.1f ms, p99 %.1f ms",
                reading.perSecond(), reading.medianMillis(), reading.p99Millis());
    }

    private char mark() {
        return screen.glyph('│', '|');
    }

    private static String perBroker(Function<String, String> cell) {
        return Stage.BROKERS.stream()
                .map(name -> format("%4s", cell.apply(name)))
                .collect(Collectors.joining());
    }
}
