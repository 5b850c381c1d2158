package io.skipcast.broker.internal.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skipcast.broker.internal.thread.ChildJvm;
import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.storage.JournalDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.h2.store.fs.FilePath;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskVolumeTest {
    private static final int KEYS = 50;

    private final Worker core = new Worker("core");

    @TempDir
    Path path;

    @AfterEach
    void stopCore() {
        core.finish();
    }

    /** Writes rising numbers over a few keys until it is killed, and prints each that is acknowledged. */
    static final class Writer {
        public static void main(String[] arguments) throws IOException {
            Worker core = new Worker("core");
            DataDirectory directory = DataDirectory.open(Path.of(arguments[0]), null);
            DiskVolume volume = directory.openVolume(new Fsync(Long.parseLong(arguments[1])), core::run);
            JournalDriver journal = new JournalDriver(core::run, volume.takeRecovered(), volume);
            for (long i = 0; !System.out.checkError() && journal.put(i % KEYS, numbered(i)); i++) {
                System.out.println("stored " + i);
            }
            directory.close();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 20})
    void whatWasAcknowledgedSurvivesAKill(long fsyncMillis) throws Exception {
        long acknowledged = 0;
        try (ChildJvm child = new ChildJvm(Writer.class, path.toString(), Long.toString(fsyncMillis))) {
            for (String line = child.next("stored "); line != null; line = child.next("stored ")) {
                acknowledged = Long.parseLong(line);
                if (acknowledged == 500) {
                    child.kill();
                }
            }
        }
        assertThat(acknowledged).isGreaterThanOrEqualTo(500);
        assertThat(reopen()).isIn(stateAfter(acknowledged), stateAfter(acknowledged + 1));
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 0, 20})
    void reusesTheSpaceOfDeadChunksAndLeavesNoThread(long fsyncMillis) throws Exception {
        Set<Thread> others = Thread.getAllStackTraces().keySet();
        try (DataDirectory directory = DataDirectory.open(path, null);
                DiskVolume volume = directory.openVolume(new Fsync(fsyncMillis), core::run)) {
            JournalDriver journal = new JournalDriver(core::run, volume.takeRecovered(), volume);
            for (int i = 0; i < 100; i++) {
                assertThat(journal.put(1, i + "x".repeat(100_000))).isTrue();
                if (fsyncMillis >= 0 && i % 10 == 0) {
                    await().pollInterval(Duration.ofMillis(5))
                            .atMost(Duration.ofSeconds(30))
                            .ignoreExceptions()
                            .until(this::isForced);
                }
            }
            assertThat(Files.size(path.resolve(ChunkFile.NAME))).isLessThan(5_000_000);
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !others.contains(thread))
                .noneMatch(thread -> thread.getName().startsWith("skipcast"));
        assertThat(reopen()).isEqualTo(Map.of(1L, 99 + "x".repeat(100_000)));
    }

    @Test
    void aFailingFileSystemLosesNothingAndRecovers() throws Exception {
        FilePath.register(new SmallFileSystem());
        SmallFileSystem.limitBytes = 500_000;
        DataDirectory.open(path, null).close();
        fillThenFree(
                new DiskVolume(path, "small:", Fsync.DEFAULT, core::run),
                () -> SmallFileSystem.limitBytes = Long.MAX_VALUE);
    }

    @Test
    void aReallyFullDiskLosesNothingAndRecovers() throws Exception {
        assumeTrue(succeeds("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", path.toString()), "only root may mount");
        try {
            Path ballast = Files.write(path.resolve("ballast"), new byte[3 << 20]);
            DataDirectory.open(path, null).close();
            fillThenFree(new DiskVolume(path, "", Fsync.DEFAULT, core::run), () -> Files.deleteIfExists(ballast));
        } finally {
            assertThat(succeeds("umount", "-l", path.toString())).isTrue();
        }
    }

    @Test
    void aJournalThatIsSetAsideOpensAsADirectoryOfItsOwn() throws Exception {
        try (DataDirectory directory = DataDirectory.open(path, "east")) {
            try (DiskVolume volume = directory.openVolume(Fsync.DEFAULT, core::run)) {
                assertThat(new JournalDriver(core::run, volume.takeRecovered(), volume).put(1, "old"))
                        .isTrue();
            }
            try (DiskVolume volume = directory.openVolume(Fsync.DEFAULT, core::run)) {
                JournalDriver journal = new JournalDriver(core::run, volume.takeRecovered(), volume);
                volume.setAside();
                assertThat(journal.put(2, "new")).isTrue();
            }
        }

        assertThat(reopen()).isEqualTo(Map.of(2L, "new"));
        try (Stream<Path> files = Files.list(path)) {
            assertThat(files.filter(Files::isDirectory)).singleElement().satisfies(aside -> {
                assertThat(aside.getFileName().toString()).startsWith("set-aside-");
                assertThat(aside.resolve(DataDirectory.NAME_FILE)).hasContent("east");
                assertThat(reopen(aside)).isEqualTo(Map.of(1L, "old"));
            });
        }
    }

    @Test
    void nothingOverwritesAJournalThatCannotBeSetAside() throws Exception {
        try (DataDirectory directory = DataDirectory.open(path, "east")) {
            try (DiskVolume volume = directory.openVolume(Fsync.DEFAULT, core::run)) {
                assertThat(new JournalDriver(core::run, volume.takeRecovered(), volume).put(1, "old"))
                        .isTrue();
            }
            try (DiskVolume volume = directory.openVolume(Fsync.DEFAULT, core::run)) {
                JournalDriver journal = new JournalDriver(core::run, volume.takeRecovered(), volume);
                Path unreadable = path.resolve(DataDirectory.NAME_FILE);
                Files.delete(unreadable);
                Files.createDirectory(unreadable);
                volume.setAside();

                assertThat(journal.put(2, "new")).isFalse();
                assertThat(JournalDriver.texts(ChunkFile.recover(path).entries()))
                        .isEqualTo(Map.of(1L, "old"));

                Files.delete(unreadable);
                Files.writeString(unreadable, "east");
                assertThat(journal.sync(() -> {})).isTrue();
            }
        }
        assertThat(reopen()).isEqualTo(Map.of(2L, "new"));
    }

    /** Writes until the disk is full, checks what a restart would find, and then makes room. */
    private void fillThenFree(DiskVolume first, Callable<?> makeRoom) throws Exception {
        Map<Long, String> acknowledged = new TreeMap<>();
        try (first) {
            JournalDriver journal = new JournalDriver(core::run, first.takeRecovered(), first);
            long key = 0;
            for (; key < 10_000 && journal.put(key, numbered(key)); key++) {
                acknowledged.put(key, numbered(key));
            }
            assertThat(key).isBetween(10L, 9_999L);
            assertThat(journal.sync(() -> {})).isFalse();
            assertThat(ChunkFile.recover(path).entries().keySet()).containsAll(acknowledged.keySet());

            makeRoom.call();
            assertThat(journal.put(key + 1, "after")).isTrue();
            acknowledged.put(key, numbered(key));
            acknowledged.put(key + 1, "after");
        }
        assertThat(reopen()).isEqualTo(acknowledged);
    }

    private boolean isForced() throws IOException {
        Watermark.Reading reading = Watermark.read(path);
        return reading.forced() == reading.written();
    }

    private Map<Long, String> reopen() throws IOException {
        return reopen(path);
    }

    private Map<Long, String> reopen(Path path) throws IOException {
        try (DataDirectory directory = DataDirectory.open(path, null);
                DiskVolume volume = directory.openVolume(Fsync.DEFAULT, core::run)) {
            return JournalDriver.texts(volume.takeRecovered().entries());
        }
    }

    private static Map<Long, String> stateAfter(long last) {
        Map<Long, String> state = new TreeMap<>();
        for (long i = last - KEYS + 1; i <= last; i++) {
            state.put(i % KEYS, numbered(i));
        }
        return state;
    }

    private static String numbered(long number) {
        return number + "x".repeat((int) (number * 7_919 % 5_000));
    }

    private static boolean succeeds(String... command) throws InterruptedException {
        try {
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
