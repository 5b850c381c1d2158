package io.skipcast.broker.internal.io.eventloop;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjIntConsumer;

/**
 * The calls from one loop to another, which cross once per batch. It weighs what has not yet been made, so that the
 * sender can pause whatever feeds it. Use it only on the sending loop. The two loops may be the same.
 */
public final class Handoff {
    /** What a call weighs apart from any message that it carries. */
    private static final int CALL_BYTES = 32;

    private static final int CALLS_PER_LOOK_AT_THE_CLOCK = 16;

    private final Loop from;
    private final Loop to;
    private final Runnable onFirstCall;
    private final Runnable onDrained;
    private final AtomicLong bytesInTransit = new AtomicLong();
    private volatile boolean watched;
    private Batch batch = new Batch(0);
    private long batchBytes;

    /**
     * @param onFirstCall must see to it that {@link #send} is called soon
     * @param onDrained runs on the sending loop when a batch is done after {@link #holdsMoreThan} said yes
     */
    public Handoff(Loop from, Loop to, Runnable onFirstCall, Runnable onDrained) {
        this.from = from;
        this.to = to;
        this.onFirstCall = onFirstCall;
        this.onDrained = onDrained;
    }

    public <T, A, B> void add(Batch.Call<T, A, B> call, T target, A first, B second, int number) {
        batch.add(call, target, first, second, number);
        batchBytes += CALL_BYTES;
        if (batch.size() == 1) {
            onFirstCall.run();
        }
    }

    public <T> void add(ObjIntConsumer<T> call, T target, int number) {
        add((consumer, on, unused, value) -> consumer.accept(on, value), call, target, target, number);
    }

    public void add(Runnable call) {
        add((runnable, unused) -> runnable.run(), call, 0);
    }

    /** Adds the weight of what the last call carries. */
    public void charge(long bytes) {
        batchBytes += bytes;
    }

    public boolean holdsMoreThan(long limitBytes) {
        if (batchBytes + bytesInTransit.get() <= limitBytes) {
            return false;
        }
        watched = true;
        // A batch that finished just now did not see the flag.
        return batchBytes + bytesInTransit.get() > limitBytes;
    }

    /** Hands the batch over, or makes its calls at once if both ends are one loop. */
    public void send() {
        send(Integer.MAX_VALUE);
    }

    /** As {@link #send}, but the calls may be spread over several turns. Call it from a task, at most once per task. */
    public void sendInSlices() {
        send(CALLS_PER_LOOK_AT_THE_CLOCK);
    }

    private void send(int slice) {
        if (batch.size() == 0) {
            return;
        }
        Batch calls = batch;
        long bytes = batchBytes;
        batch = new Batch(calls.size());
        batchBytes = 0;
        bytesInTransit.addAndGet(bytes);
        if (from == to) {
            make(calls, bytes, slice);
        } else {
            to.execute(() -> make(calls, bytes, slice));
        }
    }

    private void make(Batch calls, long bytes, int slice) {
        while (!calls.make(slice)) {
            if (to.turnIsOver()) {
                to.continueWith(() -> make(calls, bytes, slice));
                return;
            }
        }
        bytesInTransit.addAndGet(-bytes);
        if (watched) {
            watched = false;
            from.execute(onDrained);
        }
    }
}
