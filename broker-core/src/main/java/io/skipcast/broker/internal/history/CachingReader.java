package io.skipcast.broker.internal.history;

import io.skipcast.node.history.HistoryReader;
import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Answers the node's requests from a plugin's history, off the node's thread. */
final class CachingReader implements HistoryReader {
    private final HistoryContext context;
    private final Executor node;
    private final Surveys surveys;
    private final TimeSearches times;
    private final BlockLoader loader;
    private final String name;
    private final Duration reach;

    CachingReader(HistoryContext context, Executor node) {
        this.context = context;
        this.node = node;
        reach = context.history().reach();
        // A cursor that was given at the edge of the reach must still serve a client that reconnects during its replay.
        surveys = new Surveys(context, reach.plus(reach.dividedBy(10)));
        times = new TimeSearches(context, surveys);
        loader = new BlockLoader(context);
        name = context.history().name();
    }

    @Override
    public int id() {
        return context.id();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean covers(String filter) {
        return context.history().covers(filter);
    }

    @Override
    public void locate(List<String> filters, Start start, Consumer<Span> located, Consumer<ReplayFailure> failed) {
        // The answer starts a replay, and lets the client's later packets in.
        Consumer<Span> answer = start instanceof Start.Now ? onNode(located) : paced(onNode(located));
        context.thread().execute(() -> findStart(filters, start, answer, onNode(failed)));
    }

    @Override
    public void read(
            List<String> filters,
            Offsets from,
            Offsets until,
            PageLimit limit,
            Consumer<Page> done,
            Consumer<ReplayFailure> failed) {
        Consumer<Surveys.Survey> read = paced(survey -> {
            if (until.namesOnly(survey.logs().keySet())) {
                new PageRead(context, loader, filters, onNode(done), onNode(failed))
                        .start(survey.logs(), from, until, limit);
            } else {
                onNode(failed).accept(madeAgain());
            }
        });
        context.thread().execute(() -> {
            if (until.namesOnly(surveys.latest().logs().keySet())) {
                read.accept(surveys.latest());
            } else {
                surveys.request(false, read, onNode(failed));
            }
        });
    }

    private void findStart(List<String> filters, Start start, Consumer<Span> located, Consumer<ReplayFailure> failed) {
        Duration back = start instanceof Start.Back time ? Duration.ofMillis(time.millis()) : reach;
        if (back.compareTo(reach) > 0) {
            failed.accept(outOfReach("that time is"));
        } else if (start instanceof Start.Now) {
            surveys.request(false, survey -> located.accept(span(survey.end(), survey)), failed);
        } else if (start instanceof HistoryCursor cursor) {
            Offsets from = Objects.requireNonNull(cursor.in(id()));
            surveys.request(true, survey -> check(filters, from, survey, located, failed), failed);
        } else {
            times.request(back, (survey, from) -> located.accept(span(from, survey)), failed);
        }
    }

    private void check(
            List<String> filters,
            Offsets cursor,
            Surveys.Survey survey,
            Consumer<Span> located,
            Consumer<ReplayFailure> failed) {
        Span span = span(cursor, survey);
        Offsets judged = span.from().copy();
        // Nothing is missed in a partition that the filters cannot match.
        survey.edge().forEach((log, partition, edge) -> {
            if (judged.get(log, partition) < edge && !context.covers(filters, survey.partition(log, partition))) {
                judged.raise(log, partition, edge);
            }
        });
        if (!cursor.namesOnly(survey.logs().keySet())) {
            failed.accept(madeAgain());
        } else if (!survey.end().covers(cursor)) {
            failed.accept(
                    ReplayFailure.gap("the cursor is past the end of the route " + name + ", as after a restore"));
        } else if (!judged.covers(survey.first())) {
            failed.accept(ReplayFailure.gap("records after the cursor have been deleted from the route " + name));
        } else {
            checkReach(judged, survey, () -> located.accept(span), failed);
        }
    }

    /** Compaction and transactions leave holes, so a cursor is too old only if a message lies between it and the edge. */
    private void checkReach(Offsets from, Surveys.Survey survey, Runnable good, Consumer<ReplayFailure> failed) {
        if (from.covers(survey.edge())) {
            good.run();
            return;
        }
        Consumer<Page> searched = page -> {
            if (page.messages().isEmpty()) {
                checkReach(page.reached(), survey, good, failed);
            } else {
                failed.accept(outOfReach("the cursor is"));
            }
        };
        new PageRead(context, loader, List.of("#"), searched, failed)
                .start(survey.logs(), from, survey.edge(), new PageLimit(1, 0));
    }

    /** The node changes what it is given. The start names every partition, and no other. */
    private static Span span(Offsets start, Surveys.Survey survey) {
        Offsets from = new Offsets();
        survey.end().forEach((log, partition, end) -> from.raise(log, partition, start.get(log, partition)));
        return new Span(from, survey.end().copy());
    }

    private ReplayFailure madeAgain() {
        return ReplayFailure.gap("a topic of the route " + name + " was deleted or made again");
    }

    private ReplayFailure outOfReach(String subject) {
        return ReplayFailure.gap(
                subject + " further back than the " + reach.toSeconds() + " s that the route " + name + " may replay");
    }

    private <T> Consumer<T> paced(Consumer<T> step) {
        return value -> context.pacer().execute(() -> step.accept(value));
    }

    private <T> Consumer<T> onNode(Consumer<T> callback) {
        return answer -> node.execute(() -> callback.accept(answer));
    }
}
