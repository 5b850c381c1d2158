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
    private final BlockLoader loader;
    private final String name;
    private final Duration reach;

    CachingReader(HistoryContext context, Executor node) {
        this.context = context;
        this.node = node;
        surveys = new Surveys(context);
        loader = new BlockLoader(context);
        name = context.history().name();
        reach = context.history().reach();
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
    public void locate(Start start, Consumer<Span> located, Consumer<ReplayFailure> failed) {
        context.thread().execute(() -> findStart(start, onNode(located), onNode(failed)));
    }

    @Override
    public void read(
            List<String> filters,
            Offsets from,
            Offsets until,
            long maxBytes,
            Consumer<Page> done,
            Consumer<ReplayFailure> failed) {
        Consumer<Surveys.Survey> read = survey -> {
            if (until.namesOnly(survey.logs().keySet())) {
                new PageRead(context, loader, filters, onNode(done), onNode(failed))
                        .start(survey.logs(), from, until, maxBytes);
            } else {
                onNode(failed).accept(madeAgain());
            }
        };
        context.thread().execute(() -> {
            if (until.namesOnly(surveys.latest().logs().keySet())) {
                read.accept(surveys.latest());
            } else {
                surveys.request(null, read, onNode(failed));
            }
        });
    }

    private void findStart(Start start, Consumer<Span> located, Consumer<ReplayFailure> failed) {
        Duration back = start instanceof Start.Back time ? Duration.ofMillis(time.millis()) : reach;
        if (back.compareTo(reach) > 0) {
            failed.accept(outOfReach("that time is"));
        } else if (start instanceof Start.Now) {
            surveys.request(null, survey -> located.accept(span(survey.end(), survey)), failed);
        } else if (start instanceof HistoryCursor cursor) {
            Offsets from = Objects.requireNonNull(cursor.in(id()));
            surveys.request(
                    reach, survey -> check(from, survey, () -> located.accept(span(from, survey)), failed), failed);
        } else {
            surveys.request(back, survey -> located.accept(span(survey.within(back), survey)), failed);
        }
    }

    private void check(Offsets cursor, Surveys.Survey survey, Runnable good, Consumer<ReplayFailure> failed) {
        Offsets from = span(cursor, survey).from();
        if (!cursor.namesOnly(survey.logs().keySet())) {
            failed.accept(madeAgain());
        } else if (!survey.end().covers(cursor)) {
            failed.accept(
                    ReplayFailure.gap("the cursor is past the end of the route " + name + ", as after a restore"));
        } else if (!from.covers(survey.first())) {
            failed.accept(ReplayFailure.gap("records after the cursor have been deleted from the route " + name));
        } else {
            checkReach(from, survey, good, failed);
        }
    }

    /** Compaction and transactions leave holes, so a cursor is too old only if a message lies between it and the reach. */
    private void checkReach(Offsets from, Surveys.Survey survey, Runnable good, Consumer<ReplayFailure> failed) {
        if (from.covers(survey.within(reach))) {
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
                .start(survey.logs(), from, survey.within(reach), 1);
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

    private <T> Consumer<T> onNode(Consumer<T> callback) {
        return answer -> node.execute(() -> callback.accept(answer));
    }
}
