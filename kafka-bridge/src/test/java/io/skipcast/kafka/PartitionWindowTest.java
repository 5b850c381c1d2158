package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class PartitionWindowTest {
    private static final long SECOND = 1_000_000_000L;

    private final List<Long> sent = new ArrayList<>();
    private final Map<Long, CompletableFuture<RecordOutcome>> pending = new TreeMap<>();
    private final List<RecordOutcome> settled = new ArrayList<>();

    @Test
    void settlesOnlyWhatIsContiguous() {
        PartitionWindow window = windowOf(List.of(0L, 1L, 5L), 7);
        window.send(Long.MAX_VALUE, () -> true, 0);
        pending.get(1L).complete(RecordOutcome.DELIVERED);
        window.settle(0);
        assertThat(window.settledOffset()).isZero();

        pending.get(0L).complete(RecordOutcome.DELIVERED);
        window.settle(0);
        assertThat(window.settledOffset()).isEqualTo(5);

        pending.get(5L).complete(RecordOutcome.STALE);
        window.settle(0);
        assertThat(window.settledOffset()).isEqualTo(7);
        assertThat(window.inFlightBytes()).isZero();
    }

    @Test
    void sendsOnlyWhileThereIsRoomButAlwaysOne() {
        PartitionWindow window = windowOf(List.of(0L, 1L, 2L), 3);
        window.send(Long.MAX_VALUE, () -> false, 0);
        assertThat(sent).isEmpty();
        window.send(0, () -> true, 0);
        assertThat(sent).containsExactly(0L);
    }

    @Test
    void goesBackToAFailureOnceTheOthersHaveFinished() {
        PartitionWindow window = windowOf(List.of(0L, 1L, 2L), 3);
        window.send(Long.MAX_VALUE, () -> true, 0);
        pending.get(0L).completeExceptionally(new IOException("refused"));
        pending.get(1L).complete(RecordOutcome.DEAD_LETTERED);
        advance(window, 0);
        pending.get(2L).complete(RecordOutcome.DELIVERED);
        advance(window, SECOND);
        assertThat(sent).containsExactly(0L, 1L, 2L);

        advance(window, 2 * SECOND);
        assertThat(sent).as("the failed one goes ahead alone").containsExactly(0L, 1L, 2L, 0L);
        pending.get(0L).complete(RecordOutcome.DELIVERED);
        advance(window, 2 * SECOND);
        assertThat(sent).as("the dead letter is not repeated").containsExactly(0L, 1L, 2L, 0L, 2L);
    }

    @Test
    void underRandomFailuresNothingIsPassedAndTheLastCopiesAreInOrder() {
        List<Long> offsets = LongStream.range(0, 60).boxed().toList();
        for (long seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            PartitionWindow window = windowOf(offsets, offsets.size());
            BitSet acknowledged = new BitSet();
            for (long now = 0; window.settledOffset() < offsets.size(); now += SECOND) {
                assertThat(now).as("progress, seed %d", seed).isLessThan(10_000 * SECOND);
                window.send(random.nextInt(3000), () -> random.nextInt(10) > 0, now);
                pending.forEach((offset, outcome) -> {
                    int roll = random.nextInt(20);
                    if (roll == 0) {
                        outcome.completeExceptionally(new IOException("refused"));
                    } else if (roll < 10 && outcome.complete(RecordOutcome.DELIVERED)) {
                        acknowledged.set(offset.intValue());
                    }
                });
                window.settle(now);
                assertThat(window.settledOffset())
                        .as("seed %d", seed)
                        .isLessThanOrEqualTo(acknowledged.nextClearBit(0));
            }
            assertThat(offsets.stream().map(sent::lastIndexOf).toList())
                    .as("seed %d", seed)
                    .isSorted();
            assertThat(settled).as("seed %d", seed).hasSameSizeAs(offsets);
        }
    }

    private static void advance(PartitionWindow window, long nowNanos) {
        window.settle(nowNanos);
        window.send(Long.MAX_VALUE, () -> true, nowNanos);
    }

    private PartitionWindow windowOf(List<Long> offsets, long nextOffset) {
        sent.clear();
        pending.clear();
        settled.clear();
        PartitionWindow window = new PartitionWindow(
                0,
                record -> {
                    sent.add(record.offset());
                    pending.put(record.offset(), new CompletableFuture<>());
                    return pending.get(record.offset());
                },
                (outcome, records) -> settled.addAll(Collections.nCopies(records, outcome)));
        window.add(
                offsets.stream()
                        .map(offset -> new ConsumerRecord<>("t", 0, offset, new byte[0], new byte[0]))
                        .toList(),
                nextOffset);
        return window;
    }
}
