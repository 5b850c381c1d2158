package io.skipcast.server.admin;

import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.node.admin.Follower;
import io.skipcast.node.client.TracePage;
import io.vertx.ext.web.Router;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The route by which an operator follows one client. Its caller keeps the place, so several can follow at once. */
final class FollowRoute {
    private static final Pattern PLACE = Pattern.compile("(.+):(\\d{1,18})");

    record EventJson(@Nullable String at, String broker, TracePage.Kind kind, String text) {}

    record NewsJson(List<EventJson> events, long missed, String next) {}

    private final Inspection inspection;

    FollowRoute(Inspection inspection) {
        this.inspection = inspection;
    }

    void addTo(Router router) {
        AdminApi.answerLater(router.post("/api/v1/session/follow"), this::follow);
    }

    private CompletionStage<NewsJson> follow(Query query) {
        String id = query.required("id");
        Map<String, Long> places = places(query.text("after", ""));
        return inspection
                .<Follower.News>admin((admin, done) -> admin.follower().follow(id, places, done))
                .thenApply(news -> json(news, places));
    }

    private static NewsJson json(Follower.News news, Map<String, Long> before) {
        if (!news.full().isEmpty()) {
            throw new Refusal(409, "too many clients are being followed; stop following one, and wait ten seconds");
        }
        Map<String, Long> places = new TreeMap<>(before);
        news.pages().forEach((broker, page) -> places.put(broker, page.next()));
        return new NewsJson(
                news.pages().entrySet().stream()
                        .flatMap(
                                page -> page.getValue().events().stream().map(event -> Map.entry(page.getKey(), event)))
                        .sorted(Comparator.comparingLong(each -> each.getValue().atMillis()))
                        .map(each -> json(each.getKey(), each.getValue()))
                        .toList(),
                news.pages().values().stream().mapToLong(TracePage::missed).sum(),
                places.entrySet().stream()
                        .map(place -> place.getKey() + ":" + place.getValue())
                        .collect(Collectors.joining(",")));
    }

    private static EventJson json(String broker, TracePage.Event event) {
        return new EventJson(Json.time(event.atMillis()), broker, event.kind(), event.text());
    }

    private static Map<String, Long> places(String text) {
        Map<String, Long> places = new TreeMap<>();
        for (String place : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            Matcher parts = PLACE.matcher(place);
            if (!parts.matches()) {
                throw new Refusal(400, "'after' takes the 'next' of the previous answer");
            }
            places.put(parts.group(1), Long.parseLong(parts.group(2)));
        }
        return places;
    }
}
