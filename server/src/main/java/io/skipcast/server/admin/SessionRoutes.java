package io.skipcast.server.admin;

import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.node.admin.SessionQuery;
import io.skipcast.node.admin.SessionSearch;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.session.ClientInfo;
import io.skipcast.node.session.SessionDetail;
import io.vertx.ext.web.Router;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The routes to the sessions of the whole cluster. */
final class SessionRoutes {
    private static final Pattern RANK = Pattern.compile("(\\d{1,18}):(.*)", Pattern.DOTALL);

    /** @param next the {@code after} of the following page, or null on the last */
    record PageJson(
            List<SessionJson> sessions,
            long matched,
            @Nullable String next) {}

    record FilterJson(String filter, int qos, String options) {}

    /** @param expirySeconds null if it never expires */
    record SessionJson(
            String clientId,
            String user,
            String broker,
            String address,
            boolean connected,
            boolean persistent,
            @Nullable Long expirySeconds,
            @Nullable String offlineSince,
            @Nullable String expiresAt,
            int subscriptions,
            List<FilterJson> filters,
            int queuedMessages,
            long queuedBytes,
            Map<String, Long> dropped) {}

    private final Inspection inspection;

    SessionRoutes(Inspection inspection) {
        this.inspection = inspection;
    }

    void addTo(Router router) {
        AdminApi.answerLater(router.get("/api/v1/sessions"), this::list);
        AdminApi.answerLater(router.get("/api/v1/session"), this::show);
        AdminApi.answerLater(router.delete("/api/v1/session"), this::delete);
        AdminApi.answerLater(router.post("/api/v1/session/disconnect"), this::disconnect);
    }

    private CompletionStage<PageJson> list(Query query) {
        SessionQuery wanted = new SessionQuery(
                query.optional("user"),
                query.text("prefix", ""),
                SessionQuery.State.valueOf(
                        query.oneOf("state", "any", "connected", "offline").toUpperCase(Locale.ROOT)),
                query.oneOf("kind", "persistent", "all").equals("all"),
                query.number("minQueuedBytes"),
                query.optional("after").filter(text -> !text.isEmpty()).map(SessionRoutes::rank),
                query.limit(),
                query.number("minDropped"));
        return inspection
                .<SessionSearch.Page>admin((admin, done) -> admin.search().list(wanted, done))
                .thenApply(page -> new PageJson(
                        page.sessions().stream().map(SessionRoutes::json).toList(),
                        page.matched(),
                        page.next()
                                .map(rank -> rank.queuedBytes() + ":" + rank.clientId())
                                .orElse(null)));
    }

    private CompletionStage<SessionJson> show(Query query) {
        String id = query.required("id");
        return inspection
                .<Optional<SessionDetail>>admin((admin, done) -> admin.search().find(id, done))
                .thenApply(found -> json(found.orElseThrow(SessionRoutes::noSession)));
    }

    private CompletionStage<Map<String, String>> delete(Query query) {
        String id = query.required("id");
        return inspection
                .<Boolean>admin((admin, done) -> admin.sessions().delete(id, done))
                .thenApply(existed -> {
                    if (!existed) {
                        throw noSession();
                    }
                    AdminApi.audit(query, "deleted the session", id);
                    return Map.of("deleted", id);
                });
    }

    private CompletionStage<Map<String, String>> disconnect(Query query) {
        String id = query.required("id");
        return inspection
                .<Boolean>admin((admin, done) -> admin.sessions().disconnect(id, done))
                .thenApply(wasConnected -> {
                    if (!wasConnected) {
                        throw new Refusal(404, "no client of that id is connected to any broker");
                    }
                    AdminApi.audit(query, "disconnected the client", id);
                    return Map.of("disconnected", id);
                });
    }

    private static Refusal noSession() {
        return new Refusal(404, "no broker has a session of that id");
    }

    private static SessionQuery.Rank rank(String text) {
        Matcher parts = RANK.matcher(text);
        if (!parts.matches()) {
            throw new Refusal(400, "'after' takes the 'next' of the previous page");
        }
        return new SessionQuery.Rank(Long.parseLong(parts.group(1)), parts.group(2));
    }

    private static SessionJson json(SessionDetail session) {
        ClientInfo client = session.client();
        boolean expires = session.expirySeconds() != ConnectRequest.NEVER_EXPIRES;
        long since = session.offlineSinceMillis();
        return new SessionJson(
                client.clientId(),
                client.user(),
                session.broker(),
                client.address(),
                client.connected(),
                client.persistent(),
                expires ? session.expirySeconds() : null,
                Json.time(since),
                expires && since != 0 ? Json.time(since + 1_000 * session.expirySeconds()) : null,
                client.subscriptions(),
                session.filters().stream()
                        .map(each -> new FilterJson(each.filter().toString(), each.qos(), each.query()))
                        .toList(),
                client.queuedMessages(),
                client.queuedBytes(),
                session.dropped());
    }
}
