package io.skipcast.broker.internal.io.disk;

import io.skipcast.node.migration.Format1Migration;
import io.skipcast.node.storage.DirectorySalvage;
import io.skipcast.node.storage.log.FileStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's directory, locked while this is open. Every method blocks, and an exception's message is for the user. */
public final class DataDirectory implements Closeable {
    static final String FORMAT_FILE = "format";
    static final String NAME_FILE = "name";

    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
    private static final String SHARDS = "shards";
    private static final int FORMAT = 2;

    private final Path path;
    private final DirectoryLock lock;
    private final String name;

    private DataDirectory(Path path, DirectoryLock lock, String name) {
        this.path = path;
        this.lock = lock;
        this.name = name;
    }

    /** Opens the directory, creates it, or upgrades it. A configured name replaces the one that is kept there. */
    public static DataDirectory open(Path directory, @Nullable String configuredName) throws IOException {
        Path path = directory.toAbsolutePath().normalize();
        try {
            if (Files.exists(path) && !Files.isDirectory(path)) {
                throw new IOException("The data directory " + path + " is a file, not a directory.");
            }
            PrivateFiles.ensureDirectory(path);
            // Before the lock, whose files would be a change to a directory that is refused.
            checkFormat(path);
            DirectoryLock lock = DirectoryLock.take(path);
            try {
                makePrivate(path);
                String name = prepare(path, configuredName);
                upgrade(path, name);
                if (!name.equals(readText(path, NAME_FILE))) {
                    writeText(path, NAME_FILE, name);
                }
                return new DataDirectory(path, lock, name);
            } catch (IOException | RuntimeException e) {
                lock.close();
                throw e;
            }
        } catch (FileSystemException e) {
            throw new IOException("The data directory " + path + " cannot be used: " + e, e);
        }
    }

    public static String madeUpName() {
        return "broker-" + HexFormat.of().toHexDigits(new SecureRandom().nextInt());
    }

    public String name() {
        return name;
    }

    public FileStore files() {
        return new DirectoryFileStore(path.resolve(SHARDS));
    }

    /** Copies all that can be read of a directory into a new one, and says what cannot. */
    public static List<String> salvage(Path damaged, Path saved) throws IOException {
        if (!Files.isDirectory(damaged.resolve(SHARDS))) {
            throw new IOException(
                    damaged + " is not a data directory of format " + FORMAT + ": it has no folder '" + SHARDS + "'.");
        }
        if (Files.exists(saved)) {
            throw new IOException(saved + " exists already. Name a new directory.");
        }
        String name = readText(damaged, NAME_FILE);
        try (DirectoryLock unused = DirectoryLock.take(damaged.toAbsolutePath().normalize());
                DataDirectory target = open(saved, name.isEmpty() ? null : name)) {
            return DirectorySalvage.copy(new DirectoryFileStore(damaged.resolve(SHARDS)), target.files());
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static void checkFormat(Path path) throws IOException {
        String format = readText(path, FORMAT_FILE);
        if (format.isEmpty()
                && !Files.exists(path.resolve(Format1Journal.JOURNAL))
                && !Files.exists(path.resolve(SHARDS))) {
            return;
        }
        if (!format.matches("[1-9][0-9]{0,8}")) {
            throw new DamagedException(path, "the file '" + FORMAT_FILE + "' is missing or holds no version number");
        }
        if (Integer.parseInt(format) > FORMAT) {
            throw new IOException("The data directory " + path + " has format " + format
                    + ", from a newer Skipcast; this one reads format " + FORMAT
                    + ". It was left as it is. Run the newer version, or use another data-dir.");
        }
    }

    /** Files that are not the broker's keep their permissions. The directory's own permissions hide them too. */
    private static void makePrivate(Path path) throws IOException {
        PrivateFiles.restrict(path);
        for (String file : List.of(FORMAT_FILE, NAME_FILE, SHARDS)) {
            PrivateFiles.restrict(path.resolve(file));
        }
    }

    /** Returns the broker's name. The format file comes last, so a first start that was cut short is begun again. */
    private static String prepare(Path path, @Nullable String configuredName) throws IOException {
        if (readText(path, FORMAT_FILE).isEmpty()) {

            writeText(path, NAME_FILE, configuredName != null ? configuredName : madeUpName());
            writeText(path, FORMAT_FILE, Integer.toString(FORMAT));
        }
        String name = configuredName != null ? configuredName : readText(path, NAME_FILE);
        if (name.isEmpty() || name.chars().anyMatch(c -> Character.isISOControl(c) || c == '\uFFFD')) {
            throw new DamagedException(path, "the file '" + NAME_FILE + "' is missing or holds no name");
        }
        return name;
    }

    /** Until the format file changes, the old journal is the directory's state, so an upgrade that is cut short starts again. */
    private static void upgrade(Path path, String name) throws IOException {
        if (readText(path, FORMAT_FILE).equals("1")) {
            NavigableMap<Long, byte[]> journal = Format1Journal.read(path);
            LOG.info("Upgrading the data directory {} from format 1 to format {}", path, FORMAT);
            DirectoryFileStore files = new DirectoryFileStore(path.resolve(SHARDS));
            files.deleteAll();
            Format1Migration.run(journal, name, files);
            DirectoryFileStore.forceEntries(path);
            writeText(path, FORMAT_FILE, Integer.toString(FORMAT));
        }
        PrivateFiles.ensureDirectory(path.resolve(SHARDS));
        Files.deleteIfExists(path.resolve(Format1Journal.JOURNAL));
        Files.deleteIfExists(path.resolve(Format1Journal.WATERMARK));
    }

    static String readText(Path directory, String file) throws IOException {
        Path path = directory.resolve(file);
        if (!Files.exists(path)) {
            return "";
        }
        return new String(Files.readAllBytes(path), StandardCharsets.UTF_8)
                .replace("\uFEFF", "")
                .strip();
    }

    static void writeText(Path directory, String file, String text) throws IOException {
        Path draft = PrivateFiles.ensureFile(directory.resolve(file + ".new"));
        Files.writeString(draft, text + "\n");
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
        Files.move(draft, directory.resolve(file), StandardCopyOption.ATOMIC_MOVE);
        DirectoryFileStore.forceEntries(directory);
    }
}
