package io.skipcast.broker.internal.concurrent;

import io.skipcast.broker.BrokerException;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A moment by which waiting ends. */
public record Deadline(long atNanos) {
    private static final Duration FOR_EVER = Duration.ofDays(36_500);

    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + (wait.compareTo(FOR_EVER) < 0 ? wait : FOR_EVER).toNanos());
    }

    /** Refuses a call that would block an event loop. */
    public static void refuseEventLoop(String call, String remedy) {
        if (Context.isOnEventLoopThread()) {
            throw new IllegalStateException(call + " waits, which an event loop must not; " + remedy);
        }
    }

    public long nanosLeft() {
        return Math.max(0, atNanos - System.nanoTime());
    }

    public boolean passed() {
        return nanosLeft() == 0;
    }

    /** Waits for a result. Whatever goes wrong is a {@link BrokerException} that starts with {@code failure}. */
    public <T> T get(CompletionStage<T> stage, String failure) {
        try {
            return stage.toCompletableFuture().get(nanosLeft(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            String why = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
            throw new BrokerException(failure + ": " + why.lines().findFirst().orElse(""), cause);
        } catch (TimeoutException e) {
            throw new BrokerException(failure + ": timed out", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BrokerException(failure + ": interrupted", e);
        }
    }

    /** Waits for a stage to end either way. False if it has not. */
    public boolean await(CompletionStage<?> stage) {
        CountDownLatch ended = new CountDownLatch(1);
        stage.whenComplete((result, failure) -> ended.countDown());
        try {
            return ended.await(nanosLeft(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
