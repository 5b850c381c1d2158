package io.skipcast.broker.internal.io.disk;

import io.skipcast.node.storage.log.DamagedFileException;
import io.skipcast.node.storage.log.FileStore;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's shards as files, which only its own user can read. */
final class DirectoryFileStore implements FileStore {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryFileStore.class);
    private static final long MAX_RESERVE_BYTES = 1L << 30;

    private final Path root;

    /** The directories with a file that a power loss could still unlist. */
    private final Set<Path> unforced = ConcurrentHashMap.newKeySet();

    DirectoryFileStore(Path root) {
        this.root = root;
    }

    @Override
    public List<String> directories() throws IOException {
        return entries(root).stream()
                .filter(Files::isDirectory)
                .map(path -> path.getFileName().toString())
                .sorted()
                .toList();
    }

    @Override
    public SortedMap<String, Long> list(String directory) throws IOException {
        SortedMap<String, Long> sizes = new TreeMap<>();
        for (Path file : entries(root.resolve(directory))) {
            sizes.put(file.getFileName().toString(), Files.size(file));
        }
        return sizes;
    }

    @Override
    public byte[] read(String file, long offset, int length) throws IOException {
        Path path = resolve(file);
        try (InputStream in = new FileInputStream(path.toFile())) {
            in.skipNBytes(offset);
            byte[] bytes = new byte[length];
            int read = in.readNBytes(bytes, 0, length);
            return read == length ? bytes : Arrays.copyOf(bytes, read);
        } catch (FileNotFoundException e) {
            // The stream says this of any file that it cannot open, as when too many are open.
            throw Files.notExists(path) ? new DamagedFileException(file + " does not exist") : e;
        }
    }

    @Override
    public void write(String file, long offset, byte[] bytes) throws IOException {
        Path path = resolve(file);
        if (offset == 0) {
            Path directory = Objects.requireNonNull(path.getParent());
            PrivateFiles.ensureDirectory(directory);
            if (!Files.exists(path)) {
                PrivateFiles.ensureFile(path);
                unforced.add(directory);
            }
        }
        try (RandomAccessFile out = new RandomAccessFile(path.toFile(), "rw")) {
            out.seek(offset);
            out.write(bytes);
        }
    }

    @Override
    public void force(String file) throws IOException {
        Path path = resolve(file);
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
            channel.force(false);
        } catch (NoSuchFileException deleted) {
            return;
        }
        Path directory = Objects.requireNonNull(path.getParent());
        if (unforced.remove(directory)) {
            forceEntries(directory);
            forceEntries(root);
        }
    }

    @Override
    public void delete(String file) throws IOException {
        Path path = resolve(file);
        Files.deleteIfExists(path);
        Path directory = Objects.requireNonNull(path.getParent());
        if (entries(directory).isEmpty()) {
            Files.deleteIfExists(directory);
            unforced.remove(directory);
        }
    }

    @Override
    public long spareBytes() throws IOException {
        File place = root.toFile();
        return place.getUsableSpace() - Math.min(MAX_RESERVE_BYTES, place.getTotalSpace() / 10);
    }

    void deleteAll() throws IOException {
        for (String directory : directories()) {
            for (String file : list(directory).keySet()) {
                delete(directory + "/" + file);
            }
        }
    }

    static void forceEntries(Path directory) {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        } catch (IOException e) {
            LOG.debug("This system cannot force a directory", e);
        }
    }

    /** A file's name may come from another broker. */
    private Path resolve(String file) throws IOException {
        Path path = root.resolve(file);
        if (file.contains("..") || path.getNameCount() != root.getNameCount() + 2) {
            throw new IOException(file + " is not a file of a shard");
        }
        return path;
    }

    private static List<Path> entries(Path directory) throws IOException {
        try (Stream<Path> entries = Files.isDirectory(directory) ? Files.list(directory) : Stream.empty()) {
            return entries.toList();
        }
    }
}
