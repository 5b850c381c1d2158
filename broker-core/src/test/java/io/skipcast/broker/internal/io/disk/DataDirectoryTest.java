package io.skipcast.broker.internal.io.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.internal.concurrent.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataDirectoryTest {

    @TempDir
    Path path;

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
        store(data);
        assertThat(data.resolve("shards/shard/file")).isNotEmptyFile();
        assertThat(openToOthers(data)).isEmpty();
    }

    @Test
    void anExistingDirectoryBecomesPrivateButForFilesOfOthers() throws IOException {
        store(path);
        Path notes = Files.writeString(path.resolve("notes"), "");
        // What lies below is hidden by the folder of the shards.
        for (Path entry : entries(path).stream()
                .filter(entry -> entry.getNameCount() <= path.getNameCount() + 1)
                .toList()) {
            Files.setPosixFilePermissions(entry, PosixFilePermissions.fromString("rwxrwxr-x"));
        }
        DataDirectory.open(path, "a").close();
        assertThat(openToOthers(path)).containsExactly(notes);
    }

    @Test
    void aDirectoryThatAllUsersShareStaysSharedAndItsFilesArePrivate() throws IOException {
        Files.setAttribute(path, "unix:mode", Integer.parseInt("1777", 8));
        store(path);
        assertThat(openToOthers(path)).containsExactly(path);
    }

    private void store(Path data) throws IOException {
        try (DataDirectory directory = DataDirectory.open(data, "a")) {
            directory.files().write("shard/file", 0, new byte[1]);
        }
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
        Files.writeString(path.resolve("format"), "3\n");
        assertRefusedUntouched("has format 3, from a newer Skipcast");
    }

    @Test
    void refusesAFile() throws IOException {
        Path file = Files.writeString(path.resolve("file"), "");
        assertThatThrownBy(() -> DataDirectory.open(file, null)).hasMessageContaining("is a file, not a directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"format", "watermark", "journal.mv"})
    void refusesAFormat1FileThatIsGarbledEmptyOrMissing(String name) throws IOException {
        Format1Samples.copy("lone-stopped/a", path);
        DirectoryLock.take(path).close();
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
    void damageAnywhereInAFormat1JournalIsRefusedOrHarmless() throws IOException {
        Format1Samples.copy("lone-stopped/a", path);
        Map<Long, String> written = journalEntries();
        Path journal = path.resolve(Format1Journal.JOURNAL);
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
                assertThat(journalEntries()).as("seed " + seed).isEqualTo(written);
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
    void aFileOutsideTheShardsIsOutOfReach() throws IOException {
        try (DataDirectory directory = DataDirectory.open(path, "a")) {
            assertThatThrownBy(() -> directory.files().read("shard/../../name", 0, 1))
                    .hasMessageContaining("is not a file of a shard");
        }
    }

    private Map<Long, String> journalEntries() throws IOException {
        return Format1Journal.read(path).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> HexFormat.of().formatHex(entry.getValue())));
    }

    private String nameAfterStart(String configured) throws IOException {
        try (DataDirectory directory = DataDirectory.open(path, configured)) {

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
