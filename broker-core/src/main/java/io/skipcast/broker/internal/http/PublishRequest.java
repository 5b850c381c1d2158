package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.mqtt.transport.ConnectionLoop;
import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.broker.internal.mqtt.transport.TransportContext;
import io.skipcast.broker.internal.mqtt.transport.WebSocketEndpoint;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.InterceptResult;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One {@code POST /publish}, on its socket's loop. The client is authenticated, its body is read, every message is checked and
 * shown to the plugins, and only then are they all published. So a refusal before that last step has published nothing.
 */
final class PublishRequest {
    private static final Logger LOG = LoggerFactory.getLogger(PublishRequest.class);

    private final WebSocketEndpoint endpoint;
    private final ConnectionLoop loop;
    private final TransportContext services;
    private final PublishQueue queue;
    private final HttpServerRequest request;
    private final @Nullable String origin;
    private final Authorization credentials;
    private final @Nullable String topic;
    private final int qos;
    private final boolean retain;
    private final String clientId = "http-" + UUID.randomUUID();
    private final Buffer body = Buffer.buffer();

    /** Gives back what the request holds, when it ends. */
    private final Deque<Runnable> releases = new ArrayDeque<>();

    private @Nullable String user;
    private boolean ended;

    /** Throws an {@link HttpRefusal} if the query or a header is wrong. */
    PublishRequest(WebSocketEndpoint endpoint, PublishQueue queue, HttpServerRequest request, @Nullable String origin) {
        this.endpoint = endpoint;
        this.loop = endpoint.loop();
        this.services = loop.services();
        this.queue = queue;
        this.request = request;
        this.origin = origin;
        Query query = Query.of(request);
        credentials = Authorization.of(request, null);
        user = credentials.user();
        topic = query.one("topic");
        try {
            qos = MessageJson.qos(Objects.requireNonNullElse(query.one("qos"), "1"));
            retain = MessageJson.retain(Objects.requireNonNullElse(query.one("retain"), "false"));
        } catch (IllegalArgumentException e) {
            throw HttpRefusal.badRequest(String.valueOf(e.getMessage()));
        }
    }

    void start() {
        request.pause();
        request.response().closeHandler(closed -> abandon());
        request.exceptionHandler(failure -> abandon());
        step(() -> {
            String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
            requireFits(length == null ? 0 : Long.parseLong(length));
            services.limits().takeClient(ConnectionLoop.uptimeMillis());
            releases.push(services.limits()::releaseClient);
            await(
                    services.gatekeeper()
                            .admit(endpoint.attempt(request, clientId, credentials.user(), credentials.password())),
                    new Admission.Refused(Denial.UNAVAILABLE, "the check of its credentials failed"),
                    this::admitted);
        });
    }

    private void admitted(Admission admission) {
        if (admission instanceof Admission.Refused refused) {
            services.stats().add(refused.denial());
            HttpRefusal refusal = refused.denial().isTemporary()
                    ? new HttpRefusal(HttpRefusal.UNAVAILABLE, refused.whyNotNow())
                    : HttpRefusal.unauthorized();
            refuse(refusal, refused.cause(), Responses.body(refusal));
            return;
        }
        Admission.Granted login = (Admission.Granted) admission;
        user = login.user().isEmpty() ? null : login.user();
        UserQuotas.Share share = services.gatekeeper().takeShare(login.user(), clientId);
        if (share == null) {
            throw new HttpRefusal(
                    HttpRefusal.OVER_QUOTA, "the user has too many connections (limits.per-user.connections)");
        }
        releases.push(share::release);
        BatchCheck check = BatchCheck.of(services, login, share, request.connection());
        releases.push(() -> services.limits().releasePartialBytes(body.length()));
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.response().writeContinue();
        }
        request.handler(part -> step(() -> append(part)))
                .endHandler(end -> step(() -> bodyRead(check)))
                .resume();
    }

    private void append(Buffer part) {
        requireFits((long) body.length() + part.length());
        services.limits().takePartialBytes(part.length(), true);
        body.appendBuffer(part);
        services.stats().add(Count.BYTES_RECEIVED, part.length());
    }

    private void bodyRead(BatchCheck check) {
        endpoint.stopIdleTimer(request.connection());
        // From here on it goes to its end, as a PUBLISH does whose client has gone.
        request.response().closeHandler(null);
        request.exceptionHandler(null);
        if (check.login().permissions().revoked()
                || System.currentTimeMillis() >= check.login().endsAtMillis()) {
            throw HttpRefusal.unauthorized();
        }
        List<InternalMessage> batch = topic == null
                ? MessageJson.readBatch(body.getBytes(), qos, retain)
                : List.of(InternalMessage.of(topic, body.getBytes(), qos, retain));
        services.stats().add(Count.MESSAGES_RECEIVED, batch.size());
        check.takeRate(batch.size());
        for (int i = 0; i < batch.size(); i++) {
            InternalMessage message = batch.get(i);
            about(i, () -> check.require(message, clientId));
        }
        // What waits is the messages, which weigh more than their JSON.
        int weight = batch.stream().mapToInt(InternalMessage::weight).sum();
        if (batch.size() > 1) {
            services.limits().takePartialBytes(weight, true);
            releases.push(() -> services.limits().releasePartialBytes(weight));
        }
        intercept(check, batch, new ArrayList<>(batch.size()), weight);
    }

    private void intercept(
            BatchCheck check, List<InternalMessage> batch, List<@Nullable InternalMessage> passed, int weight) {
        while (passed.size() < batch.size()) {
            InternalMessage message = batch.get(passed.size());
            CompletionStage<InterceptResult> verdict = check.login().hooks().intercept(message);
            if (verdict != null) {
                await(verdict, InterceptResult.Stop.FAILED, judged -> {
                    about(passed.size(), () -> passed.add(check.apply(judged, message)));
                    intercept(check, batch, passed, weight);
                });
                return;
            }
            passed.add(message);
        }
        Object owner = user == null ? request.connection() : user;
        queue.enter(
                owner,
                weight,
                () -> {
                    releases.push(() -> queue.leave(owner, weight));
                    publish(check.login(), passed);
                },
                () -> refuse(new HttpRefusal(HttpRefusal.UNAVAILABLE, "the broker is congested (routing.window)")));
    }

    private void publish(Admission.Granted login, List<@Nullable InternalMessage> messages) {
        String address = String.valueOf(request.remoteAddress());
        new BatchSession(loop, login.hooks(), messages, failures -> published(messages.size(), failures))
                .start(new ConnectRequest(clientId, true, login.user(), true, 0, 1, null, "", address));
    }

    private void published(int count, SortedMap<Integer, HttpRefusal> failures) {
        if (failures.isEmpty()) {
            end();
            Responses.noContent(request.response(), origin);
            return;
        }
        HttpRefusal first = Objects.requireNonNull(failures.get(failures.firstKey()));
        JsonArray failed = new JsonArray();
        failures.forEach((index, refusal) -> failed.add(JsonObject.of("index", index, "status", refusal.status())));
        refuse(
                first,
                first.reason(),
                Responses.body(first).put("published", count - failures.size()).put("failed", failed));
    }

    private void requireFits(long bodyBytes) {
        if (bodyBytes > services.options().maxPacketBytes()) {
            throw BatchCheck.tooLarge(services);
        }
    }

    /** Makes a refusal name the message of a batch that it is about. */
    private void about(int index, Runnable check) {
        try {
            check.run();
        } catch (HttpRefusal e) {
            throw topic != null ? e : new HttpRefusal(e.status(), "message " + index + ": " + e.reason());
        }
    }

    private <T> void await(CompletionStage<T> stage, T onFailure, Consumer<T> then) {
        stage.whenComplete((answer, failure) ->
                loop.loop().execute(() -> step(() -> then.accept(Objects.requireNonNullElse(answer, onFailure)))));
    }

    private void step(Runnable task) {
        try {
            if (!ended) {
                task.run();
            }
        } catch (HttpRefusal refusal) {
            refuse(refusal);
        } catch (Violation brokerWide) {
            refuse(new HttpRefusal(HttpRefusal.UNAVAILABLE, String.valueOf(brokerWide.getMessage())));
        } catch (RuntimeException e) {
            LOG.error("A request of {} failed", request.remoteAddress(), e);
            refuse(new HttpRefusal(HttpRefusal.UNAVAILABLE, "an error in the broker"));
        }
    }

    private void refuse(HttpRefusal refusal) {
        refuse(refusal, refusal.reason(), Responses.body(refusal).put("published", 0));
    }

    private void refuse(HttpRefusal refusal, String cause, JsonObject answer) {
        services.refusals().refused("HTTP publish", null, user, String.valueOf(request.remoteAddress()), cause);
        services.stats().add(Count.REFUSED_REQUESTS, 1);
        end();
        Responses.refuse(request, origin, refusal, answer);
    }

    private void abandon() {
        ended = true;
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }

    private void end() {
        abandon();
        endpoint.restartIdleTimer(request.connection());
    }
}
