package io.skipcast.kafka;

import io.skipcast.broker.PluginContext;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Writes to one Kafka topic, in order. A producer's {@code send} can block, so it gets a thread and a bounded queue. Each
 * topic has its own, so a missing one holds up no other.
 */
final class TopicWriter {
    /** How long a record waits for a producer that cannot take it yet. */
    private static final Duration PATIENCE = Duration.ofSeconds(25);

    /** Long enough for a Kafka that creates topics on first use. */
    private static final long MISSING_AFTER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

    static final Duration STALL = Duration.ofSeconds(3);

    /** How long it is believed that the topic takes, or refuses, records with no key. */
    private static final long KEYLESS_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final String topic;
    private final Map<String, Object> properties;
    private final long limitBytes;
    private final BlockingQueue<Write> queue = new LinkedBlockingQueue<>();
    private final AtomicLong pendingBytes = new AtomicLong();
    private final Thread thread;
    private volatile boolean stopping;
    private volatile long progressAtNanos;

    // The rest belongs to the thread.
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private @Nullable Exception refusal;
    private @Nullable Long missingSinceNanos;
    private long keylessTriedAtNanos = System.nanoTime() - KEYLESS_NANOS;
    private @Nullable InvalidRecordException keylessRefusal;

    /** The record was not written, and may be later. */
    private static class UnavailableException extends KafkaException {
        private static final long serialVersionUID = 1;

        UnavailableException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Too much already waits. */
    static final class FullException extends UnavailableException {
        private static final long serialVersionUID = 1;

        FullException() {
            super("kafka.out-buffer is full", null);
        }
    }

    private record Write(
            ProducerRecord<byte[], byte[]> record, long bytes, long queuedAtNanos, CompletableFuture<Void> result) {}

    private TopicWriter(String topic, Map<String, Object> properties, long limitBytes) {
        this.topic = topic;
        this.properties = properties;
        this.limitBytes = limitBytes;
        this.thread = new Thread(this::run, "skipcast-kafka-out-" + topic);
    }

    static TopicWriter start(String topic, PluginContext context, BridgeConfig config) {
        String broker = context.broker().name();
        TopicWriter writer = new TopicWriter(topic, config.clients().forProducer(broker, topic), config.bufferBytes());
        writer.thread.setDaemon(true);
        writer.thread.setUncaughtExceptionHandler((dead, failure) -> context.fail(failure));
        writer.thread.start();
        return writer;
    }

    /** Never waits. The future completes once Kafka has acknowledged. An empty buffer takes a record of any size. */
    synchronized CompletableFuture<Void> write(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        if (stopping) {
            return CompletableFuture.failedFuture(new UnavailableException("the bridge has stopped", null));
        }
        long bytes = Weights.of(key, value, headers);
        long before = pendingBytes.get();
        if (before > 0 && before + bytes > limitBytes) {
            return CompletableFuture.failedFuture(new FullException());
        }
        if (pendingBytes.getAndAdd(bytes) == 0) {
            progressAtNanos = System.nanoTime();
        }
        Write write = new Write(
                new ProducerRecord<>(topic, null, key, value, headers),
                bytes,
                System.nanoTime(),
                new CompletableFuture<>());
        queue.add(write);
        return write.result();
    }

    long pendingBytes() {
        return pendingBytes.get();
    }

    boolean isStalled() {
        return pendingBytes.get() > 0 && System.nanoTime() - progressAtNanos > STALL.toNanos();
    }

    /** What is queued gets one more try. */
    synchronized void requestStop() {
        stopping = true;
    }

    void awaitStop() throws InterruptedException {
        thread.join();
    }

    private void run() {
        try {
            while (!stopping || !queue.isEmpty()) {
                Write write = queue.poll(100, TimeUnit.MILLISECONDS);
                if (write != null && write.record().key() == null) {
                    sendKeyless(write);
                } else if (write != null) {
                    sendPatiently(write);
                }
            }
        } catch (InterruptedException e) {
            requestStop();
            failQueued(write -> true, new UnavailableException("the writer was interrupted", e));
        } finally {
            closeProducer(CLOSE_TIMEOUT);
        }
    }

    /** A compacted topic refuses a whole batch for one record with no key, so such a record tries the way alone. */
    private void sendKeyless(Write write) {
        if (System.nanoTime() - keylessTriedAtNanos < KEYLESS_NANOS) {
            if (keylessRefusal == null) {
                sendPatiently(write);
            } else {
                finish(write, keylessRefusal);
            }
            return;
        }
        flush();
        sendPatiently(write);
        flush();
        Throwable failure = write.result().handle((written, thrown) -> thrown).join();
        if (failure == null || failure instanceof InvalidRecordException) {
            keylessTriedAtNanos = System.nanoTime();
            keylessRefusal = (InvalidRecordException) failure;
        }
    }

    private void flush() {
        if (producer != null) {
            producer.flush();
        }
    }

    private void sendPatiently(Write write) {
        for (Exception failure = send(write); failure != null; failure = send(write)) {
            if (!(failure instanceof TimeoutException || failure instanceof UnavailableException)) {
                finish(write, failure);
                return;
            }
            boolean missing = staysMissing(failure);
            long now = System.nanoTime();
            Predicate<Write> hopeless = each -> missing || stopping || now - each.queuedAtNanos() > PATIENCE.toNanos();
            if (hopeless.test(write)) {
                Exception verdict = missing ? new InvalidTopicException("Kafka has no topic " + topic) : failure;
                finish(write, verdict);
                failQueued(hopeless, verdict);
                return;
            }
            LockSupport.parkNanos(RETRY_NANOS);
        }
        missingSinceNanos = null;
    }

    /** Gives the reason if the producer did not take the record. If it did, it will finish the write itself. */
    private @Nullable Exception send(Write write) {
        refusal = null;
        try {
            if (producer == null) {
                producer = new KafkaProducer<>(properties);
                watchNetworkThread();
            }
            producer.send(write.record(), (written, failure) -> {
                // The producer refuses by calling back at once, on the thread that sends.
                if (failure != null && Thread.currentThread() == thread) {
                    refusal = failure;
                } else {
                    finish(write, failure);
                }
            });
            return refusal;
        } catch (RuntimeException e) {
            // It could not be made, as when no address resolves, or it is in a state that it never leaves.
            closeProducer(Duration.ZERO);
            return new UnavailableException("the producer failed", e);
        }
    }

    /** An Error ends the producer's own thread with only a line in the log, and no write would ever be answered. */
    private void watchNetworkThread() {
        String name = KafkaProducer.NETWORK_THREAD_PREFIX + " | " + properties.get(ProducerConfig.CLIENT_ID_CONFIG);
        Thread.getAllStackTraces().keySet().stream()
                .filter(other -> other.getName().equals(name))
                .forEach(network -> network.setUncaughtExceptionHandler(thread.getUncaughtExceptionHandler()));
    }

    private boolean staysMissing(Exception failure) {
        if (!(failure.getCause() instanceof UnknownTopicOrPartitionException)) {
            missingSinceNanos = null;
            return false;
        }
        if (missingSinceNanos == null) {
            missingSinceNanos = System.nanoTime();
        }
        return System.nanoTime() - missingSinceNanos > MISSING_AFTER_NANOS;
    }

    /** Fails the oldest of those queued now, for as long as the test passes them. */
    private void failQueued(Predicate<Write> test, Exception failure) {
        for (int left = queue.size(); left > 0 && test.test(queue.element()); left--) {
            finish(queue.remove(), failure);
        }
    }

    private void finish(Write write, @Nullable Exception failure) {
        pendingBytes.addAndGet(-write.bytes());
        progressAtNanos = System.nanoTime();
        if (failure == null) {
            write.result().complete(null);
        } else {
            write.result().completeExceptionally(failure);
        }
    }

    private void closeProducer(Duration timeout) {
        KafkaProducer<byte[], byte[]> closing = producer;
        producer = null;
        if (closing != null) {
            closing.close(timeout);
        }
    }
}
