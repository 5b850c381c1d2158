package io.skipcast.broker.internal.history;

import io.skipcast.broker.History;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.ReplayFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks a history where its partitions begin and end. All who ask while one survey is under way share the next. */
final class Surveys {

    /**
     * A history's partitions at some moment after the request. Nobody may change its offsets.
     *
     * @param logs the name of each log
     * @param within by a time back from the request, where the records that are stamped within it begin
     */
    record Survey(Map<Integer, String> logs, Offsets first, Offsets end, Map<Duration, Offsets> within) {
        Offsets within(Duration back) {
            return Objects.requireNonNull(within.get(back));
        }
    }

    private record Request(Consumer<Survey> done, Consumer<ReplayFailure> failed) {}

    private final HistoryContext context;
    private List<Request> waiting = new ArrayList<>();
    private Map<Duration, Instant> times = new HashMap<>();
    private Survey latest = new Survey(Map.of(), new Offsets(), new Offsets(), Map.of());
    private boolean underWay;

    Surveys(HistoryContext context) {
        this.context = context;
    }

    Survey latest() {
        return latest;
    }

    void request(@Nullable Duration back, Consumer<Survey> done, Consumer<ReplayFailure> failed) {
        waiting.add(new Request(done, failed));
        if (back != null) {
            times.putIfAbsent(back, Instant.now().minus(back));
        }
        startNext();
    }

    private void startNext() {
        if (underWay || waiting.isEmpty()) {
            return;
        }
        List<Request> requests = waiting;
        Map<Duration, Instant> asked = times;
        waiting = new ArrayList<>();
        times = new HashMap<>();
        underWay = true;
        context.ask(
                "ranges",
                () -> survey(asked),
                survey -> {
                    if (!survey.end.covers(latest.end)) {
                        // A log that was cut back will have other records at the same offsets.
                        context.cache().dropHistory(context.id());
                    }
                    latest = survey;
                    finish(requests, request -> request.done.accept(survey));
                },
                failure -> finish(requests, request -> request.failed.accept(failure)));
    }

    private void finish(List<Request> requests, Consumer<Request> answer) {
        underWay = false;
        startNext();
        requests.forEach(answer);
    }

    /** The ends come first, so that a record which is written between the two questions is not passed. */
    private Survey survey(Map<Duration, Instant> asked) {
        Map<History.Partition, History.Range> ranges = context.history().ranges();
        Survey survey = new Survey(new HashMap<>(), new Offsets(), new Offsets(), new HashMap<>());
        ranges.forEach((partition, range) -> {
            int log = MessageConversion.idOf(partition.log());
            survey.logs.put(log, partition.log());
            survey.first.raise(log, partition.number(), range.first());
            survey.end.raise(log, partition.number(), range.end());
        });
        asked.forEach((back, time) -> {
            Map<History.Partition, Long> found = context.history().offsetsAt(time, List.copyOf(ranges.keySet()));
            Offsets starts = survey.first.copy();
            ranges.forEach((partition, range) -> starts.raise(
                    MessageConversion.idOf(partition.log()),
                    partition.number(),
                    Math.min(range.end(), found.getOrDefault(partition, Long.MAX_VALUE))));
            survey.within.put(back, starts);
        });
        return survey;
    }
}
