package io.skipcast.server.admin;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Message;
import io.skipcast.broker.TopicPlacement;
import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.node.stats.LogText;
import io.vertx.core.Future;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes under {@code /api/v1}. A test holds {@code openapi.yaml} to them. */
final class AdminApi {
    private static final Logger LOG = LoggerFactory.getLogger(AdminApi.class);
    private static final Map<String, String> REPLAY_METERS = Map.of(
            "catchingUp",
            "replays",
            "started",
            "replays.started",
            "messages",
            "messages.replayed",
            "fellBehind",
            "subscribers.fell.behind",
            "gaps",
            "replay.gaps",
            "refused",
            "refused.replays",
            "cacheBytes",
            "replay.cache.bytes");

    /** @param next the {@code after} of the following page, or null on the last */
    record ClientPage(List<ClientStatus> clients, @Nullable String next) {}

    record DrainProgress(String broker, ClusterStatus.State state, long connections) {}

    private final Broker broker;
    private final Inspection inspection;
    private final MeterRegistry meters;
    private final AtomicBoolean draining = new AtomicBoolean();

    AdminApi(Broker broker, MeterRegistry meters) {
        this.meters = meters;
        this.broker = broker;
        this.inspection = Inspection.of(broker);
    }

    void addTo(Router router) {
        answer(router.get("/api/v1/cluster"), 200, query -> broker.cluster());
        answer(router.get("/api/v1/placement"), 200, this::placement);
        answerLater(router.get("/api/v1/overview"), query -> inspection.overview());
        answerLater(router.get("/api/v1/topic"), this::topicDetail);
        answer(router.get("/api/v1/clients"), 200, this::clients);
        answer(
                router.get("/api/v1/clients/slowest"),
                200,
                query -> Map.of("clients", await(inspection.slowestClients(query.limit()))));
        answer(router.get("/api/v1/client"), 200, this::client);
        answer(router.post("/api/v1/client/disconnect"), 200, this::disconnect);
        answer(router.get("/api/v1/drops"), 200, query -> Map.of("dropped", droppedByReason()));
        answer(router.get("/api/v1/replays"), 200, query -> replays());
        answer(router.get("/api/v1/plugins"), 200, query -> Map.of("plugins", broker.plugins()));
        answer(router.get("/api/v1/drain"), 200, query -> drainProgress());
        answer(router.post("/api/v1/drain"), 202, query -> drain());
        new BrokerRoutes(inspection).addTo(router);
        new SessionRoutes(inspection).addTo(router);
        new FollowRoute(inspection).addTo(router);
        new RetainedRoutes(inspection).addTo(router);
        new BackupRoutes(inspection).addTo(router);
    }

    static void send(RoutingContext context, int status, Object body) {
        context.response()
                .setStatusCode(status)
                .putHeader("Content-Type", "application/json")
                .end(Json.write(body) + "\n");
    }

    /** For an answer that the cluster gives in its own time, which holds no thread meanwhile. */
    static void answerLater(Route route, Function<Query, CompletionStage<?>> body) {
        route.handler(context -> Future.fromCompletionStage(
                        body.apply(new Query(context)), context.vertx().getOrCreateContext())
                .onSuccess(answer -> send(context, 200, answer))
                .onFailure(failure ->
                        context.fail(failure instanceof CompletionException ? failure.getCause() : failure)));
    }

    /** Logs a change that an operator made. */
    static void audit(Query query, String action, String subject) {
        LOG.info("An operator at {} {} {}", query.context().request().remoteAddress(), action, LogText.quote(subject));
    }

    /** A broker's methods may wait, so they are called on a worker. */
    private static void answer(Route route, int status, Function<Query, Object> body) {
        route.blockingHandler(context -> send(context, status, body.apply(new Query(context))), false);
    }

    private TopicPlacement placement(Query query) {
        return broker.placement(topic(query));
    }

    private CompletionStage<?> topicDetail(Query query) {
        try {
            return inspection.topic(query.required("topic"));
        } catch (IllegalArgumentException e) {
            throw new Refusal(400, String.valueOf(e.getMessage()));
        }
    }

    static <T> T await(CompletionStage<T> answer) {
        try {
            return answer.toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof BrokerException cause ? cause : e;
        }
    }

    private static String topic(Query query) {
        try {
            return Message.builder(query.required("topic")).build().topic();
        } catch (IllegalArgumentException e) {
            throw new Refusal(400, String.valueOf(e.getMessage()));
        }
    }

    private ClientPage clients(Query query) {
        int limit = query.limit();
        List<ClientStatus> found = broker.clients(query.text("after", ""), limit + 1);
        return found.size() > limit
                ? new ClientPage(found.subList(0, limit), found.get(limit - 1).clientId())
                : new ClientPage(found, null);
    }

    private ClientStatus client(Query query) {
        String id = query.required("id");
        int last = id.length() - 1;
        String justBefore = id.substring(0, last) + (char) (id.charAt(last) - 1) + "\uffff".repeat(4);
        return broker.clients(justBefore, 8).stream()
                .filter(client -> client.clientId().equals(id))
                .findFirst()
                .orElseThrow(() -> new Refusal(404, "broker " + broker.name() + " has no session of that id"));
    }

    private Map<String, String> disconnect(Query query) {
        String id = query.required("id");
        if (!broker.disconnect(id)) {
            throw new Refusal(404, "no client of that id is connected to broker " + broker.name());
        }
        return Map.of("disconnected", id);
    }

    private Map<String, Long> droppedByReason() {
        Map<String, Long> dropped = new TreeMap<>();
        meters.find("skipcast.messages.dropped")
                .tag("broker", broker.name())
                .functionCounters()
                .forEach(counter ->
                        dropped.put(Objects.requireNonNull(counter.getId().getTag("reason")), (long) counter.count()));
        return dropped;
    }

    private Map<String, Long> replays() {
        Map<String, Long> figures = new TreeMap<>();
        REPLAY_METERS.forEach((field, meter) -> figures.put(
                field,
                meters.find("skipcast." + meter).tag("broker", broker.name()).meters().stream()
                        .mapToLong(found ->
                                (long) found.measure().iterator().next().getValue())
                        .sum()));
        return figures;
    }

    private DrainProgress drain() {
        if (draining.compareAndSet(false, true)) {
            new Thread(broker::close, "skipcast-drain").start();
        }
        return drainProgress();
    }

    private DrainProgress drainProgress() {
        Gauge connections =
                meters.find("skipcast.connections").tag("broker", broker.name()).gauge();
        return new DrainProgress(
                broker.name(), broker.cluster().state(), connections == null ? 0 : (long) connections.value());
    }
}
