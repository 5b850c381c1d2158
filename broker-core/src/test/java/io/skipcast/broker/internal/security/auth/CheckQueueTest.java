package io.skipcast.broker.internal.security.auth;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.security.gate.CheckQueue;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Stats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckQueueTest {
    private final List<Runnable> threads = new ArrayList<>();
    private final Stats stats = new Stats();

    @Test
    void checksRunOnTheExecutorAndAFullQueueRefusesAtOnce() {
        CheckQueue<CheckResult> queue =
                new CheckQueue<>(threads::add, 2, 300, Duration.ofHours(1), stats, CheckResult::unavailable);
        List<CompletableFuture<CheckResult>> taken =
                IntStream.range(0, 3).mapToObj(i -> submit(queue)).toList();

        assertThat(submit(queue)).isCompletedWithValueMatching(CheckQueueTest::unavailable);
        assertThat(stats.get(Count.REFUSED_AUTH_QUEUE)).isOne();
        assertThat(taken).noneMatch(CompletableFuture::isDone);
        assertThat(threads).hasSize(2);

        threads.forEach(Runnable::run);
        assertThat(taken).allMatch(check -> check.getNow(null) instanceof CheckResult.Unknown);
        assertThat(submit(queue)).isNotDone();
        assertThat(threads).hasSize(3);
    }

    @Test
    void aCheckThatWaitedTooLongIsNotMade() {
        CompletableFuture<CheckResult> check =
                submit(new CheckQueue<>(threads::add, 1, 300, Duration.ofNanos(-1), stats, CheckResult::unavailable));
        threads.forEach(Runnable::run);

        assertThat(check).isCompletedWithValueMatching(CheckQueueTest::unavailable);
    }

    @Test
    void aCheckThatThrowsDeniesAndTheNextIsMade() {
        CheckQueue<CheckResult> queue =
                new CheckQueue<>(threads::add, 1, 300, Duration.ofHours(1), stats, CheckResult::unavailable);
        CompletionStage<CheckResult> broken = queue.submit(100, () -> {
            throw new IllegalStateException("on purpose");
        });
        CompletableFuture<CheckResult> next = submit(queue);
        threads.forEach(Runnable::run);

        assertThat(broken).isCompletedWithValueMatching(CheckQueueTest::unavailable);
        assertThat(next).isCompletedWithValue(new CheckResult.Unknown());
    }

    private static CompletableFuture<CheckResult> submit(CheckQueue<CheckResult> queue) {
        return queue.submit(100, () -> new CheckResult.Unknown()).toCompletableFuture();
    }

    private static boolean unavailable(CheckResult result) {
        return result instanceof CheckResult.Failed failed && failed.denial() == Denial.UNAVAILABLE;
    }
}
