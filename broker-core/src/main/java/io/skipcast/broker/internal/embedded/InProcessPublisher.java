package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PublishException;
import io.skipcast.broker.PublishException.Reason;
import io.skipcast.broker.PublishSequence;
import io.skipcast.broker.internal.concurrent.Serial;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.broker.internal.plugins.Sinks;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.vertx.core.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Carries publishes from any thread to the node's thread, and their answers back to a worker: a batch a turn each way. */
public final class InProcessPublisher {
    /** The node hears of congestion between turns, and has sockets to serve. */
    private static final int TURN_BYTES = 1 << 20;

    /** Enough to make the waking of threads cheap, and little enough that the node works while a sequence fills its next batch. */
    private static final int BATCH_BYTES = 256 << 10;

    private final NodeAccess node;
    private final Sinks sinks;
    private final PublishLimits limits;
    private final Stats stats;
    private final PublishBuffer buffer;
    private final Serial answers;
    private final BooleanSupplier mayWait;
    private final AtomicLong lastStream = new AtomicLong();
    private final AtomicBoolean handOverDue = new AtomicBoolean();
    private final Set<Publication> awaitingSinks = ConcurrentHashMap.newKeySet();

    // The rest belongs to the node's thread.
    private List<Publication> finished = new ArrayList<>();
    private boolean handedOver;
    private long turnBytes;

    public InProcessPublisher(NodeAccess node, Sinks sinks, PublishLimits limits, Stats stats, Executor workers) {
        this.node = node;
        this.sinks = sinks;
        this.limits = limits;
        this.stats = stats;
        this.buffer = new PublishBuffer(limits);
        this.answers = new Serial(workers);
        // Room is made by the thread that answers, so a callback there would wait for itself.
        this.mayWait = () -> !Context.isOnEventLoopThread() && !answers.isCurrent();
        node.loop().onOutput(this::endTurn);
    }

    public CompletionStage<Void> publish(Message message, Origin origin) {
        Publication.Lone publication = new Publication.Lone(message, MessageConversion.toInternal(message), origin);
        if (checkSize(publication)) {
            submit(List.of(publication));
        }
        return publication.result;
    }

    /** It passes the buffer, since it speaks only of messages that are acknowledged. One that is lost is made up for by the next. */
    public void advance(History.Position position) {
        InternalMessage progress = InternalMessage.of(Position.PROGRESS_TOPIC, new byte[0], 0, false)
                .at(MessageConversion.toInternal(position));
        node.loop().execute(() -> {
            if (nodeTakesMore()) {
                node.gateway().publish(this, progress, RoutedMessage.NO_STREAM, outcome -> {});
            }
        });
    }

    public PublishSequence newSequence(Origin origin) {
        // isWritable() does not see held batches. They stay small, so that those of some 30 sequences fit in the half
        // of the
        // buffer that it leaves. A batch passes this size by its last message, and one that finds no room waits or is
        // refused.
        long batchBytes = Math.min(BATCH_BYTES, limits.bufferBytes() / 64);
        return new Sequence(this, origin, lastStream.incrementAndGet(), batchBytes);
    }

    /** False if it breaks a limit, and has been refused. */
    boolean checkSize(Publication publication) {
        String broken = limits.brokenBy(publication.internal);
        if (broken != null) {
            refuse(List.of(publication), new PublishException(Reason.TOO_LARGE, broken));
        }
        return broken == null;
    }

    /** Takes all of them, or refuses all. */
    void submit(List<Publication> batch) {
        try {
            buffer.add(batch, mayWait);
        } catch (PublishException e) {
            refuse(batch, e);
            return;
        }
        requestHandOver();
    }

    private void refuse(List<Publication> batch, PublishException cause) {
        stats.add(Count.PUBLISHES_REFUSED, batch.size());
        for (Publication publication : batch) {
            publication.fail(cause);
            publication.answer();
        }
    }

    public boolean isWritable() {
        return buffer.usedBytes() <= limits.bufferBytes() / 2;
    }

    public long bufferedBytes() {
        return buffer.usedBytes();
    }

    /** Fails what has waited too long. Call it on the node's thread. */
    public void tick() {
        long oldestAllowed = System.nanoTime() - limits.patience().toNanos();
        List<Publication> late = buffer.takeWhile(publication -> publication.queuedAtNanos - oldestAllowed < 0);
        if (!late.isEmpty()) {
            stats.add(Count.PUBLISHES_REFUSED, late.size());
            PublishException failure = node.ready().getAsBoolean()
                    ? new PublishException(Reason.BUSY, "the cluster stayed congested for all of embedding.wait")
                    : new PublishException(Reason.UNAVAILABLE, "the broker was not ready within embedding.wait");
            late.forEach(publication -> finish(publication, failure));
        }
    }

    /** Refuses new publishes. The stage completes once the earlier ones have finished. */
    public CompletionStage<Void> drain() {
        return buffer.close();
    }

    /** Fails what the node never had and what a sink still holds, once the node has stopped. */
    public CompletionStage<Void> abandon() {
        buffer.close();
        PublishException closed = new PublishException(Reason.UNAVAILABLE, "the broker closed first");
        List<Publication> left = buffer.takeWhile(publication -> true);
        awaitingSinks.stream().filter(awaitingSinks::remove).forEach(left::add);
        left.forEach(publication -> publication.failure = closed);
        answer(left);
        return answers.flushed();
    }

    private void requestHandOver() {
        if (!handOverDue.get() && handOverDue.compareAndSet(false, true)) {
            node.loop().execute(this::handOver);
        }
    }

    private boolean nodeTakesMore() {
        return node.ready().getAsBoolean() && !node.pushingBack().getAsBoolean();
    }

    private void handOver() {
        handedOver = true;
        if (!nodeTakesMore()) {
            return;
        }
        turnBytes = 0;
        List<Publication> batch = buffer.takeWhile(this::fitsTurn);
        stats.add(Count.MESSAGES_RECEIVED, batch.size());
        for (Publication publication : batch) {
            Sequence sequence = publication.sequence;
            PublishException brokenBy = sequence == null ? null : sequence.brokenBy;
            if (brokenBy != null) {
                finish(publication, brokenBy);
            } else if (publication.quiet) {
                node.gateway()
                        .retain(
                                publication.publisher(),
                                publication.internal,
                                outcome -> routed(publication, outcome, null));
            } else {
                CompletableFuture<?> sunk = sinks.offer(publication.message, publication.origin);
                node.gateway()
                        .publish(
                                publication.publisher(),
                                publication.internal,
                                sequence == null ? RoutedMessage.NO_STREAM : sequence.stream,
                                outcome -> routed(publication, outcome, sunk));
            }
        }
    }

    private boolean fitsTurn(Publication publication) {
        boolean fits = turnBytes < TURN_BYTES;
        turnBytes += publication.weight;
        return fits;
    }

    private void routed(Publication publication, PublishOutcome outcome, @Nullable CompletableFuture<?> sunk) {
        publication.retainedFull = outcome == PublishOutcome.RETAINED_FULL;
        if (outcome == PublishOutcome.STORAGE_FULL) {
            finish(
                    publication,
                    new PublishException(
                            Reason.STORAGE_FULL, "the message cannot be stored: " + PublishOutcome.WHY_STORAGE_FULL));
        } else if (publication.retainedFull && publication.sequence == null) {
            finish(
                    publication,
                    new PublishException(
                            Reason.STORAGE_FULL, "there is no room to retain the message (limits.retained)"));
        } else if (outcome == PublishOutcome.UNAVAILABLE) {
            finish(publication, new PublishException(Reason.UNAVAILABLE, "the broker stopped or left its cluster"));
        } else if (sunk == null) {
            finish(publication, null);
        } else {
            awaitingSinks.add(publication);
            sunk.whenComplete((taken, failure) -> node.loop().execute(() -> sunk(publication, failure)));
        }
    }

    private void sunk(Publication publication, @Nullable Throwable failure) {
        if (awaitingSinks.remove(publication)) {
            finish(
                    publication,
                    failure == null ? null : new PublishException(Reason.SINK_FAILED, "a sink failed: " + failure));
        }
    }

    private void finish(Publication publication, @Nullable PublishException failure) {
        if (failure != null) {
            publication.fail(failure);
        }
        finished.add(publication);
    }

    private void endTurn() {
        if (!finished.isEmpty()) {
            answer(finished);
            finished = new ArrayList<>();
        }
        if (handedOver) {
            handedOver = false;
            handOverDue.set(false);
        }
        if (!handOverDue.get() && buffer.usedBytes() > 0 && nodeTakesMore() && buffer.hasWaiting()) {
            requestHandOver();
        }
    }

    private void answer(List<Publication> batch) {
        answers.execute(() -> {
            buffer.release(Publication.weightOf(batch));
            batch.forEach(Publication::answer);
        });
    }
}
