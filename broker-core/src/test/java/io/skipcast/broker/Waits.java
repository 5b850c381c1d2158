package io.skipcast.broker;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;

/** Generous waits that end as soon as they can. */
final class Waits {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private Waits() {}

    static ConditionFactory soon() {
        return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10));
    }

    static <T> T result(CompletionStage<T> stage) throws Exception {
        return stage.toCompletableFuture().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    /** Why a publish failed, or null if it did not. */
    static PublishException.Reason refusal(CompletionStage<?> publish) throws Exception {
        return result(
                publish.handle((done, failure) -> failure == null ? null : ((PublishException) failure).reason()));
    }

    static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        return Objects.requireNonNull(queue.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "nothing came");
    }

    static BlockingQueue<Message> collect(Broker broker, String filter) {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        broker.subscribe(filter, messages::add);
        return messages;
    }

    static CompletionStage<Void> publish(Broker broker, String topic, String text) {
        return broker.publish(topic, Remote.bytes(text), Qos.AT_LEAST_ONCE);
    }
}
