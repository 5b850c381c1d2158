package io.skipcast.node.storage.log;

import io.skipcast.wire.WireWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** The files of a broker that has no data directory. */
public class MemoryFileStore implements FileStore {
    private final NavigableMap<String, WireWriter> files = new TreeMap<>();

    @Override
    public synchronized List<String> directories() {
        return files.keySet().stream()
                .map(file -> file.substring(0, file.indexOf('/')))
                .distinct()
                .toList();
    }

    @Override
    public synchronized SortedMap<String, Long> list(String directory) {
        SortedMap<String, Long> sizes = new TreeMap<>();
        files.subMap(directory + '/', directory + (char) ('/' + 1))
                .forEach((file, bytes) -> sizes.put(file.substring(directory.length() + 1), (long) bytes.size()));
        return sizes;
    }

    @Override
    public synchronized byte[] read(String file, long offset, int length) throws IOException {
        WireWriter bytes = files.get(file);
        if (bytes == null) {
            throw new DamagedFileException(file + " does not exist");
        }
        return Arrays.copyOfRange(
                bytes.array(), (int) Math.min(offset, bytes.size()), (int) Math.min(offset + length, bytes.size()));
    }

    @Override
    public synchronized void write(String file, long offset, byte[] written) throws IOException {
        WireWriter bytes = files.computeIfAbsent(file, absent -> new WireWriter(written.length));
        int growth = Math.max(0, (int) offset + written.length - bytes.size());
        bytes.writeRaw(new byte[growth], 0, growth);
        System.arraycopy(written, 0, bytes.array(), (int) offset, written.length);
    }

    @Override
    public void force(String file) throws IOException {}

    @Override
    public synchronized void delete(String file) {
        files.remove(file);
    }

    @Override
    public long spareBytes() {
        return Long.MAX_VALUE / 2;
    }
}
