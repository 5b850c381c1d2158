package io.skipcast.server.admin;

import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.node.admin.BrokerReports;
import io.skipcast.node.admin.ClusterEvent;
import io.skipcast.node.admin.EventLog;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes about the cluster's brokers. */
final class BrokerRoutes {
    record BrokerJson(String name, String version, long storedBytes, long capacityBytes) {}

    record LossJson(long view, @Nullable String at, int sessionShards, int retainedShards, List<String> holders) {}

    record EventJson(long view, @Nullable String at, ClusterEvent.Kind kind, String broker, String cause) {
        static EventJson of(ClusterEvent event) {
            return new EventJson(
                    event.view(), Json.time(event.atMillis()), event.kind(), event.broker(), event.cause());
        }
    }

    record BrokersJson(
            List<BrokerJson> brokers,
            List<String> silent,
            List<String> missing,
            List<LossJson> losses,
            List<EventJson> lost,
            List<EventJson> events) {}

    /** Between two incarnations there is no node to ask, and the cluster's own status says why. */
    private static final BrokerReports.Reports NONE = new BrokerReports.Reports(List.of(), List.of(), List.of());

    /** A broker in trouble must not hold up its own status. */
    private static final Duration REPORT_LIMIT = Duration.ofSeconds(5);

    private final Inspection inspection;

    BrokerRoutes(Inspection inspection) {
        this.inspection = inspection;
    }

    void addTo(Router router) {
        AdminApi.answerLater(router.get("/api/v1/brokers"), query -> brokers());
        AdminApi.answerLater(router.post("/api/v1/broker/gone"), this::declareGone);
    }

    private CompletionStage<BrokersJson> brokers() {
        return inspection
                .<BrokerReports.Reports>admin(
                        REPORT_LIMIT, (admin, done) -> admin.reports().gather(done))
                .exceptionally(noNode -> NONE)
                .thenApply(this::json);
    }

    private CompletionStage<Map<String, String>> declareGone(Query query) {
        String name = query.required("name");
        return inspection
                .<Boolean>admin((admin, done) -> done.accept(admin.declareGone(name)))
                .thenApply(wasMissing -> {
                    if (!wasMissing) {
                        throw new Refusal(409, "this broker does not wait for one of that name; see 'skipcast status'");
                    }
                    AdminApi.audit(query, "declared gone the broker", name);
                    return Map.of("gone", name);
                });
    }

    /** Every member of a view notes its loss and its events, so each is shown once. */
    private BrokersJson json(BrokerReports.Reports reports) {
        List<ClusterEvent> events = EventLog.merge(Stream.concat(
                reports.brokers().stream().flatMap(report -> report.events().stream()), inspection.events().stream()));
        Map<Long, LossJson> losses = new TreeMap<>();
        reports.brokers().stream()
                .flatMap(report -> report.losses().stream())
                .forEach(loss -> losses.putIfAbsent(
                        loss.view(),
                        new LossJson(
                                loss.view(),
                                Json.time(loss.atMillis()),
                                loss.sessionShards(),
                                loss.retainedShards(),
                                loss.holders())));
        return new BrokersJson(
                reports.brokers().stream()
                        .map(each ->
                                new BrokerJson(each.name(), each.version(), each.storedBytes(), each.capacityBytes()))
                        .toList(),
                reports.silent(),
                reports.missing(),
                List.copyOf(losses.values()),
                EventLog.stillLost(events).stream().map(EventJson::of).toList(),
                events.stream().map(EventJson::of).toList());
    }
}
