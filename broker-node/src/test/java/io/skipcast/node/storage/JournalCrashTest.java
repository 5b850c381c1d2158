package io.skipcast.node.storage;

import static io.skipcast.node.storage.FakeVolume.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Seeded runs of changes, failures, lost replicas and restarts. What a crash would leave is checked after every step. */
class JournalCrashTest {
    @Test
    void aCrashLeavesTheStateOfATurnNoOlderThanTheLastSync() {
        for (long seed = 0; seed < 200; seed++) {
            try {
                new Run(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private static final class Run {
        private final Random random;
        private final JournalOptions options;
        private final FakeVolume disk = new FakeVolume();
        private FakeVolume replica;
        private BatchJournal journal;
        private Map<Long, String> model;

        /** The state on disk at the start, then at the end of each turn that changed something. */
        private List<Map<Long, String>> turns;

        private boolean changed;
        private int syncedTurn;
        private boolean replicaSound;
        private int syncsAsked;
        private int syncsAnswered;
        private long nowMillis;

        Run(long seed) {
            random = new Random(seed);
            options = new JournalOptions(Long.MAX_VALUE, 32 << random.nextInt(6), 64 << random.nextInt(5));
        }

        void play() {
            restart();
            for (int i = 0; i < 500; i++) {
                step();
                check();
            }
            put();
            sync();
            endTurn();
            settle();
            assertThat(syncsAnswered).isEqualTo(syncsAsked);
            assertThat(journal.pendingBytes()).isZero();
            assertThat(disk.state()).isEqualTo(model);
            assertThat(replica.state()).isEqualTo(model);
            assertThat(disk.bytes())
                    .isLessThanOrEqualTo(journal.storedBytes() + Math.max(journal.storedBytes(), options.slackBytes()));
        }

        private void step() {
            int roll = random.nextInt(200);
            if (roll < 36) {
                put();
            } else if (roll < 56) {
                long key = random.nextInt(20);
                changed |= model.remove(key) != null;
                journal.delete(key);
            } else if (roll < 80) {
                endTurn();
            } else if (roll < 95) {
                sync();
            } else if (roll < 180) {
                answer(random.nextBoolean() ? disk : replica, random.nextInt(10) > 0);
            } else if (roll < 195) {
                nowMillis += 100;
                journal.tick(nowMillis);
            } else if (roll < 198) {
                disk.trimmed.forEach((number, chunk) -> {
                    if (random.nextBoolean()) {
                        disk.chunks.put(number, chunk);
                    }
                });
                disk.trimmed.clear();
            } else if (roll < 199) {
                replica.chunks.clear();
                replicaSound = false;
                journal.rewriteAll();
            } else {
                disk.crash(random.nextBoolean());
                check();
                restart();
            }
        }

        private void check() {
            List<Map<Long, String>> allowed = turns.subList(syncedTurn, turns.size());
            assertThat(allowed.contains(disk.state()))
                    .as("the disk holds a turn")
                    .isTrue();
            if (replicaSound) {
                assertThat(allowed.contains(replica.state()))
                        .as("the replica holds a turn")
                        .isTrue();
            }
        }

        private void restart() {
            replica = new FakeVolume();
            journal = new BatchJournal(options, Recovered.fold(disk.chunks), List.of(disk, replica));
            turns = new ArrayList<>(List.of(FakeVolume.texts(journal.takeRecovered())));
            model = new TreeMap<>();
            changed = false;
            syncedTurn = 0;
            replicaSound = false;
            syncsAsked = 0;
            syncsAnswered = 0;
        }

        private void put() {
            long key = random.nextInt(20);
            String value = random.nextInt() + "x".repeat(random.nextInt(40));
            model.put(key, value);
            journal.put(key, text(value));
            changed = true;
        }

        private void endTurn() {
            if (changed) {
                turns.add(new TreeMap<>(model));
            }
            changed = false;
            journal.endTurn();
        }

        private void sync() {
            int turn = changed ? turns.size() : turns.size() - 1;
            int place = syncsAsked++;
            journal.sync(stored -> {
                assertThat(place).as("the order of answers").isEqualTo(syncsAnswered++);
                if (stored && turn > 0) {
                    syncedTurn = turn;
                    replicaSound = true;
                    check();
                }
            });
        }

        private void answer(FakeVolume volume, boolean succeeds) {
            if (volume.isWriting()) {
                volume.answer(succeeds || random.nextBoolean(), succeeds);
            }
        }

        private void settle() {
            nowMillis += 100;
            journal.tick(nowMillis);
            for (int writes = 0; disk.isWriting() || replica.isWriting(); writes++) {
                assertThat(writes).as("cleaning comes to an end").isLessThan(1_000);
                answer(disk, true);
                answer(replica, true);
            }
        }
    }
}
