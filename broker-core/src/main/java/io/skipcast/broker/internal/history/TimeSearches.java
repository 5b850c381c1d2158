package io.skipcast.broker.internal.history;

import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.ReplayFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Finds where a time back begins in a history. Each distinct time is a call of its own, so these are kept apart from the
 * surveys, for which every subscriber waits.
 */
final class TimeSearches {
    private static final int CONCURRENT_SEARCHES = 4;

    private record Request(BiConsumer<Surveys.Survey, Offsets> done, Consumer<ReplayFailure> failed) {}

    /** Those who ask for the same time back while it waits share the time of the first. */
    private record Search(Instant time, List<Request> requests) {}

    private final HistoryContext context;
    private final Surveys surveys;
    private final Map<Duration, Search> waiting = new LinkedHashMap<>();
    private int underWay;

    TimeSearches(HistoryContext context, Surveys surveys) {
        this.context = context;
        this.surveys = surveys;
    }

    /** Gives a survey from after the request, and the offsets within it. */
    void request(Duration back, BiConsumer<Surveys.Survey, Offsets> done, Consumer<ReplayFailure> failed) {
        Instant time = Instant.now().minus(back);
        Consumer<Surveys.Survey> search = survey -> {
            waiting.computeIfAbsent(back, absent -> new Search(time, new ArrayList<>()))
                    .requests
                    .add(new Request(done, failed));
            // Behind the others whom the same survey answers.
            context.thread().execute(this::startSearches);
        };
        surveys.request(false, search, failed);
    }

    private void startSearches() {
        while (underWay < CONCURRENT_SEARCHES && !waiting.isEmpty()) {
            Search search = Objects.requireNonNull(
                    waiting.remove(waiting.keySet().iterator().next()));
            Surveys.Survey survey = surveys.latest();
            underWay++;
            context.ask(
                    "offsetsAt",
                    () -> survey.offsetsAt(context.history(), search.time),
                    offsets -> {
                        underWay--;
                        startSearches();
                        search.requests.forEach(request -> request.done.accept(survey, offsets));
                    },
                    failure -> failAll(search, failure));
        }
    }

    /** Those that wait would each sit out the same timeout in turn. */
    private void failAll(Search failed, ReplayFailure failure) {
        underWay--;
        waiting.values().forEach(search -> failed.requests.addAll(search.requests));
        waiting.clear();
        failed.requests.forEach(request -> request.failed.accept(failure));
    }
}
