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

/** Asks a history where its partitions begin and end. All who ask while one survey is under way share the next. */
final class Surveys {
    /** Each survey is several calls, and each new end a read of every partition. So a crowd gets one only now and then. */
    private static final Duration CROWDED_INTERVAL = Duration.ofMillis(100);

    /**
     * A history's partitions at some moment after the request. Nobody may change its offsets.
     *
     * @param logs the name of each log
     * @param edge where the records begin that a cursor may still reach. Empty unless a request asked for it.
     */
    record Survey(Map<Integer, String> logs, Offsets first, Offsets end, Offsets edge) {
        History.Partition partition(int log, int number) {
            return new History.Partition(Objects.requireNonNull(logs.get(log)), number);
        }

        /** Where the records from a time on begin. It blocks. A record that was written after the survey is not passed. */
        Offsets offsetsAt(History history, Instant time) {
            List<History.Partition> partitions = new ArrayList<>();
            end.forEach((log, number, offset) -> partitions.add(partition(log, number)));
            Map<History.Partition, Long> found = history.offsetsAt(time, partitions);
            Offsets starts = first.copy();
            end.forEach((log, number, offset) ->
                    starts.raise(log, number, Math.min(offset, found.getOrDefault(partition(log, number), offset))));
            return starts;
        }
    }

    private record Request(Consumer<Survey> done, Consumer<ReplayFailure> failed) {}

    private final HistoryContext context;
    private final Duration edgeAge;
    private List<Request> waiting = new ArrayList<>();
    private boolean edgeWanted;
    private Survey latest = new Survey(Map.of(), new Offsets(), new Offsets(), new Offsets());
    private boolean underWay;

    Surveys(HistoryContext context, Duration edgeAge) {
        this.edgeAge = edgeAge;
        this.context = context;
    }

    Survey latest() {
        return latest;
    }

    void request(boolean withEdge, Consumer<Survey> done, Consumer<ReplayFailure> failed) {
        waiting.add(new Request(done, failed));
        edgeWanted |= withEdge;
        startNext();
    }

    private void startNext() {
        if (underWay || waiting.isEmpty()) {
            return;
        }
        List<Request> requests = waiting;
        boolean withEdge = edgeWanted;
        waiting = new ArrayList<>();
        edgeWanted = false;
        underWay = true;
        context.ask(
                "ranges",
                () -> survey(withEdge),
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
        if (waiting.size() > 1) {
            context.later(CROWDED_INTERVAL, this::release);
        } else {
            release();
        }
        requests.forEach(answer);
    }

    private void release() {
        underWay = false;
        startNext();
    }

    private Survey survey(boolean withEdge) {
        Map<History.Partition, History.Range> ranges = context.history().ranges();
        Survey survey = new Survey(new HashMap<>(), new Offsets(), new Offsets(), new Offsets());
        ranges.forEach((partition, range) -> {
            int log = MessageConversion.idOf(partition.log());
            survey.logs.put(log, partition.log());
            survey.first.raise(log, partition.number(), range.first());
            survey.end.raise(log, partition.number(), range.end());
        });
        if (withEdge) {
            survey.edge.raise(survey.offsetsAt(context.history(), Instant.now().minus(edgeAge)));
        }
        return survey;
    }
}
