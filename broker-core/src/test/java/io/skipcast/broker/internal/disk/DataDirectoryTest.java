package io.skipcast.broker.internal.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.internal.thread.ChildJvm;
import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.storage.JournalDriver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataDirectoryTest {
    private final Worker core = new Worker("core");

    @TempDir
    Path path;

    @AfterEach
    void stopCore() {
        core.finish();
    }

    static final class Opener {
        public static void main(String[] arguments) {
            try (DataDirectory directory = DataDirectory.open(Path.of(arguments[0]), null)) {
                System.out.println("outcome opened " + directory.name());
            } catch (IOException e) {
                System.out.println("outcome " + e.getMessage());
            }
        }
    }

    @Test
    void makesUpANameAndKeepsItUntilOneIsConfigured() throws IOException {
        String madeUp = nameAfterStart(null);
        assertThat(madeUp).matches("broker-[0-9a-f]{8}");
        assertThat(nameAfterStart(null)).isEqualTo(madeUp);
        assertThat(nameAfterStart("a")).isEqualTo("a");
        assertThat(nameAfterStart(null)).isEqualTo("a");
        Files.writeString(path.resolve("name"), "\uFEFF b \r\n");
        assertThat(nameAfterStart(null)).isEqualTo("b");
    }

    @Test
    void aRefusalInThisJvmDoesNotLetAnotherProcessIn() throws IOException {
        try (DataDirectory first = DataDirectory.open(path, "a")) {
            assertThatThrownBy(() -> DataDirectory.open(path, "b"))
                    .hasMessageContaining("in use by a broker in this JVM");
            try (ChildJvm child = new ChildJvm(Opener.class, path.toString())) {
                assertThat(child.next("outcome ")).contains("in use by a broker in another process");
            }
            assertThat(first.name()).isEqualTo("a");
        }
        assertThat(nameAfterStart(null)).isEqualTo("a");
    }

    @Test
    void aNewDirectoryIsPrivate() throws IOException {
        Path data = path.resolve("new/data");
        storeAndSetAside(data);
        assertThat(data.resolve("journal.mv")).isNotEmptyFile();
        assertThat(openToOthers(data)).isEmpty();
    }

    @Test
    void anExistingDirectoryBecomesPrivateButForFilesOfOthers() throws IOException {
        storeAndSetAside(path);
        Path notes = Files.writeString(path.resolve("notes"), "");
        for (Path entry : entries(path)) {
            Files.setPosixFilePermissions(entry, PosixFilePermissions.fromString("rwxrwxr-x"));
        }
        DataDirectory.open(path, "a").close();
        assertThat(openToOthers(path)).containsExactly(notes);
    }

    @Test
    void aDirectoryThatAllUsersShareStaysSharedAndItsFilesArePrivate() throws IOException {
        Files.setAttribute(path, "unix:mode", Integer.parseInt("1777", 8));
        storeAndSetAside(path);
        assertThat(openToOthers(path)).containsExactly(path);
    }

    private void storeAndSetAside(Path data) throws IOException {
        try (DataDirectory directory = DataDirectory.open(data, "a")) {
            DiskVolume volume = directory.openVolume(Fsync.NEVER, core::run);
            volume.write(0, new byte[1], stored -> {});
            volume.setAside();
            volume.write(0, new byte[1], stored -> {});
            volume.close();
        }
        assertThat(entries(data))
                .filteredOn(entry -> entry.endsWith("journal.mv"))
                .hasSize(2);
    }

    private static List<Path> openToOthers(Path directory) throws IOException {
        List<Path> open = new ArrayList<>();
        for (Path entry : entries(directory)) {
            if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(entry))
                    .endsWith("------")) {
                open.add(entry);
            }
        }
        return open;
    }

    private static List<Path> entries(Path directory) throws IOException {
        try (Stream<Path> entries = Files.walk(directory)) {
            return entries.toList();
        }
    }

    @Test
    void refusesANewerFormat() throws IOException {
        Files.writeString(path.resolve("format"), "2\n");
        assertRefusedUntouched("has format 2, from a newer Skipcast");
    }

    @Test
    void refusesAFile() throws IOException {
        Path file = Files.writeString(path.resolve("file"), "");
        assertThatThrownBy(() -> DataDirectory.open(file, null)).hasMessageContaining("is a file, not a directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"format", "watermark", "journal.mv"})
    void refusesAFileThatIsGarbledEmptyOrMissing(String name) throws IOException {
        writeEntries(10);
        byte[] garbage = new byte[(int) Files.size(path.resolve(name))];
        new Random(1).nextBytes(garbage);
        Files.write(path.resolve(name), garbage);
        assertRefusedUntouched("'" + name + "'");
        Files.write(path.resolve(name), new byte[0]);
        assertRefusedUntouched("'" + name + "'");
        Files.delete(path.resolve(name));
        assertRefusedUntouched("'" + name + "'");
    }

    @Test
    void damageAnywhereInTheJournalIsRefusedOrHarmless() throws IOException {
        Map<Long, String> written = writeEntries(40);
        Path journal = path.resolve(ChunkFile.NAME);
        byte[] sound = Files.readAllBytes(journal);
        int refusals = 0;
        for (long seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            int at = random.nextInt(sound.length);
            byte[] damaged = Arrays.copyOf(sound, seed % 4 == 0 ? at : sound.length);
            for (int i = at; i < Math.min(damaged.length, at + 300); i++) {
                damaged[i] = (byte) random.nextInt();
            }
            Files.write(journal, damaged);
            try {
                assertThat(JournalDriver.texts(ChunkFile.recover(path).entries()))
                        .as("seed " + seed)
                        .isEqualTo(written);
            } catch (DamagedException e) {
                refusals++;
            }
            assertThat(Arrays.equals(Files.readAllBytes(journal), damaged))
                    .as("seed " + seed)
                    .isTrue();
        }
        assertThat(refusals).isGreaterThan(10);
    }

    @Test
    void anUnforcedTailMayBeMissingOnlyAfterTheMachineHasRestarted() throws IOException {
        Map<Long, String> written = writeEntries(10);
        long boot = Watermark.read(path).boot();
        setWatermark(new Watermark.Reading(12, 11, boot + 1));
        assertRefusedUntouched("ends after 10 of 11 writes");
        if (Files.exists(Path.of("/proc/sys/kernel/random/boot_id"))) {
            setWatermark(new Watermark.Reading(12, 10, boot));
            assertRefusedUntouched("ends after 10 of 12 writes");
        }
        setWatermark(new Watermark.Reading(12, 10, boot + 1));
        nameAfterStart(null);
        assertThat(JournalDriver.texts(ChunkFile.recover(path).entries())).isEqualTo(written);
    }

    private void setWatermark(Watermark.Reading reading) throws IOException {
        try (Watermark watermark = new Watermark(path)) {
            watermark.set(reading);
        }
    }

    private Map<Long, String> writeEntries(long count) throws IOException {
        Map<Long, String> written = new TreeMap<>();
        try (DataDirectory directory = DataDirectory.open(path, null);
                DiskVolume volume = directory.openVolume(Fsync.NEVER, core::run)) {
            JournalDriver journal = new JournalDriver(core::run, volume.takeRecovered(), volume);
            for (long key = 0; key < count; key++) {
                written.put(key, key + "x".repeat(500));
                assertThat(journal.put(key, written.get(key))).isTrue();
            }
        }
        return written;
    }

    private String nameAfterStart(String configured) throws IOException {
        try (DataDirectory directory = DataDirectory.open(path, configured)) {
            directory.openVolume(Fsync.DEFAULT, core::run).close();
            return directory.name();
        }
    }

    private void assertRefusedUntouched(String cause) throws IOException {
        Map<Path, ByteBuffer> before = files();
        assertThatThrownBy(() -> nameAfterStart("renamed"))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(path.toString(), cause, "left as it is");
        assertThat(files()).isEqualTo(before);
    }

    private Map<Path, ByteBuffer> files() throws IOException {
        Map<Path, ByteBuffer> files = new TreeMap<>();
        try (Stream<Path> listing = Files.list(path)) {
            for (Path file : listing.toList()) {
                files.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
            }
        }
        return files;
    }
}
