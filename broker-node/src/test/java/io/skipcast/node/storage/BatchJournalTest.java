package io.skipcast.node.storage;

import static io.skipcast.node.storage.FakeVolume.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchJournalTest {
    private static final JournalOptions OPTIONS = new JournalOptions(100_000, 1_024, 4_096);

    private final FakeVolume disk = new FakeVolume();
    private final List<String> answers = new ArrayList<>();
    private BatchJournal journal = new BatchJournal(OPTIONS, Recovered.nothing(), List.of(disk));

    @Test
    void turnsThatEndDuringAWriteShareTheNext() {
        for (long key = 0; key < 10; key++) {
            put(key, "v");
        }
        disk.answerAll();
        assertThat(disk.writes).isEqualTo(2);
        assertThat(disk.state()).hasSize(10);
    }

    @Test
    void aPutAndItsDeleteInOneBatchWriteNothing() {
        put(1, "kept");
        put(2, "gone");
        journal.delete(2);
        journal.endTurn();
        disk.answerAll();
        assertThat(disk.writes).isEqualTo(1);
        sync("after");
        assertThat(answers).containsExactly("after true");
    }

    @Test
    void aSyncWaitsForEveryVolume() {
        FakeVolume replica = new FakeVolume();
        journal = new BatchJournal(OPTIONS, Recovered.nothing(), List.of(disk, replica));
        put(1, "v");
        sync("first");
        disk.answerAll();
        assertThat(answers).isEmpty();
        replica.answerAll();
        assertThat(answers).containsExactly("first true");
    }

    @Test
    void aSyncFromACallbackKeepsItsPlace() {
        put(1, "v");
        journal.sync(stored -> sync("nested"));
        sync("second");
        disk.answerAll();
        assertThat(answers).containsExactly("second true", "nested true");
    }

    @Test
    void aFailedWriteIsReportedAndRetried() {
        put(1, "v");
        sync("first");
        disk.answer(false, false);
        sync("second");
        assertThat(answers).containsExactly("first false");
        assertThat(journal.hasRoom()).isFalse();

        journal.tick(100);
        disk.answerAll();
        assertThat(answers).containsExactly("first false", "second true");
        assertThat(journal.hasRoom()).isTrue();
        assertThat(disk.state()).isEqualTo(Map.of(1L, "v"));
    }

    @Test
    void countsPendingAndStoredBytesAgainstTheLimit() {
        put(1, "x".repeat(60_000));
        put(2, "x".repeat(60_000));
        assertThat(journal.pendingBytes()).isBetween(120_000L, 120_020L).isEqualTo(journal.storedBytes());
        assertThat(journal.hasRoom()).isFalse();
        disk.answerAll();
        assertThat(journal.pendingBytes()).isZero();

        journal.delete(1);
        journal.endTurn();
        assertThat(journal.storedBytes()).isBetween(60_000L, 60_010L);
        assertThat(journal.hasRoom()).isTrue();
    }

    @Test
    void theOldRunStaysUntilAllOfTheFirstBatchIsThere() {
        put(1, "old");
        disk.answerAll();
        journal = new BatchJournal(OPTIONS, Recovered.fold(disk.chunks), List.of(disk));
        assertThat(FakeVolume.texts(journal.takeRecovered())).isEqualTo(Map.of(1L, "old"));
        assertThat(journal.takeRecovered()).isEmpty();
        journal.delete(1);
        journal.rewriteAll();
        journal.endTurn();
        assertThat(disk.isWriting()).isFalse();

        journal.put(2, text("x".repeat(2_000)));
        put(3, "new");
        disk.answer(true, true);
        assertThat(disk.state()).containsOnlyKeys(1L);
        disk.answer(true, true);
        assertThat(disk.state()).containsOnlyKeys(2L, 3L);
        assertThat(disk.chunks).containsOnlyKeys(1L, 2L);
    }

    @Test
    void aSyncWaitsForARewrite() {
        put(1, "a");
        disk.answerAll();
        put(2, "b");
        sync("during");
        disk.chunks.clear();
        journal.rewriteAll();
        disk.answer(true, true);
        assertThat(answers).isEmpty();
        disk.answerAll();
        assertThat(answers).containsExactly("during true");
        assertThat(disk.state()).isEqualTo(Map.of(1L, "a", 2L, "b"));
    }

    @Test
    void cleaningBoundsTheLogAndEachBatch() {
        for (long key = 0; key < 500; key++) {
            journal.put(key, text("x".repeat(100)));
        }
        journal.endTurn();
        disk.answerAll();
        for (int i = 0; i < 5_000; i++) {
            put(1_000, "y".repeat(100));
            assertThat(journal.pendingBytes()).isPositive();
            int chunksInBatch = 0;
            for (; journal.pendingBytes() > 0; chunksInBatch++) {
                disk.answer(true, true);
            }
            assertThat(chunksInBatch).isLessThanOrEqualTo(3);
            assertThat(disk.bytes()).isLessThan(5 * journal.storedBytes() / 2);
            disk.answerAll();
        }
        assertThat(disk.state()).hasSize(501);
    }

    @Test
    void aGapKeepsOnlyWhatWasWrittenAfterIt() {
        journal.put(9, text("anchor"));
        put(1, "deleted in the gap");
        disk.answerAll();
        journal.delete(1);
        journal.endTurn();
        disk.answerAll();
        put(2, "after");
        disk.answerAll();

        disk.chunks.remove(1L);
        Recovered recovered = Recovered.fold(disk.chunks);
        assertThat(recovered.whole()).isFalse();
        assertThat(recovered.entries()).containsOnlyKeys(2L);
    }

    @Test
    void anyFlippedBitOrMisplacedChunkIsNoticed() {
        put(1, "value");
        disk.answerAll();
        byte[] chunk = disk.chunks.get(0L);
        for (int bit = 0; bit < chunk.length * Byte.SIZE; bit++) {
            byte[] damaged = chunk.clone();
            damaged[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            assertThat(Recovered.fold(0, number -> damaged).whole()).isFalse();
        }
        assertThat(Recovered.fold(1, number -> chunk).whole()).isFalse();
    }

    private void put(long key, String value) {
        journal.put(key, text(value));
        journal.endTurn();
    }

    private void sync(String name) {
        journal.sync(stored -> answers.add(name + " " + stored));
    }
}
