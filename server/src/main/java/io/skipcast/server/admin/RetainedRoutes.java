package io.skipcast.server.admin;

import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.node.admin.RetainedAdmin;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.Topics;
import io.vertx.ext.web.Router;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes to the cluster's retained messages. */
final class RetainedRoutes {
    record EntryJson(
            String topic, int qos, int bytes, @Nullable String expiresAt) {}

    /** @param next the {@code after} of the following page, or null on the last */
    record PageJson(List<EntryJson> retained, @Nullable String next) {}

    record DeletionJson(int deleted, @Nullable String next) {}

    record MessageJson(
            String topic, int qos, int bytes, @Nullable String expiresAt, String encoding, String payload) {}

    private final Inspection inspection;

    RetainedRoutes(Inspection inspection) {
        this.inspection = inspection;
    }

    void addTo(Router router) {
        AdminApi.answerLater(router.get("/api/v1/retained"), this::list);
        AdminApi.answerLater(router.delete("/api/v1/retained"), this::delete);
        AdminApi.answerLater(router.get("/api/v1/retained/message"), this::show);
    }

    private CompletionStage<PageJson> list(Query query) {
        return read(valid(query.text("filter", "#"), Topics::filterProblem), query.text("after", ""), query.limit())
                .thenApply(page -> new PageJson(
                        page.messages().stream().map(RetainedRoutes::entry).toList(),
                        page.resumeAfter().orElse(null)));
    }

    private CompletionStage<MessageJson> show(Query query) {
        return read(valid(query.required("topic"), Topics::nameProblem), "", 1)
                .thenApply(page -> page.messages().stream()
                        .map(RetainedRoutes::withPayload)
                        .findFirst()
                        .orElseThrow(() -> new Refusal(404, "that topic has no retained message")));
    }

    private CompletionStage<DeletionJson> delete(Query query) {
        String filter = valid(query.required("filter"), Topics::filterProblem);
        String after = query.text("after", "");
        int limit = query.limit();
        return inspection
                .<RetainedAdmin.Deletion>admin((admin, done) -> admin.retained().delete(filter, after, limit, done))
                .thenApply(page -> {
                    if (page.deleted() > 0) {
                        AdminApi.audit(query, "deleted " + page.deleted() + " retained messages under", filter);
                    }
                    if (page.refused() > 0) {
                        throw new Refusal(
                                503, page.refused() + " deletions could not be stored; see the brokers' logs");
                    }
                    return new DeletionJson(page.deleted(), page.resumeAfter().orElse(null));
                });
    }

    private CompletionStage<RetainedPage> read(String filter, String after, int limit) {
        return inspection.admin((admin, done) -> admin.retained().list(filter, after, limit, done));
    }

    private static String valid(String text, Function<String, @Nullable String> findProblem) {
        String problem = findProblem.apply(text);
        if (problem != null) {
            throw new Refusal(400, problem);
        }
        return text;
    }

    private static EntryJson entry(InternalMessage message) {
        return new EntryJson(
                message.topic(), message.qos(), message.payload().length, Json.time(message.expiresAtMillis()));
    }

    private static MessageJson withPayload(InternalMessage message) {
        String text = new String(message.payload(), StandardCharsets.UTF_8);
        boolean isText = Arrays.equals(text.getBytes(StandardCharsets.UTF_8), message.payload());
        return new MessageJson(
                message.topic(),
                message.qos(),
                message.payload().length,
                Json.time(message.expiresAtMillis()),
                isText ? "utf-8" : "base64",
                isText ? text : Base64.getEncoder().encodeToString(message.payload()));
    }
}
