package io.skipcast.node.sim;

import io.skipcast.node.storage.log.MemoryFileStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A machine's files, which outlast its brokers, and all that can go wrong with them. */
public final class SimulatedFiles extends MemoryFileStore {
    /** While true, a write stores half of its bytes and fails. */
    public boolean full;

    boolean failsToForce;
    boolean failsToRead;
    long hungUntilMillis;
    long fileSystemBytes = Long.MAX_VALUE / 2;

    private final Map<String, Long> sizes = new TreeMap<>();
    private final Map<String, Long> forced = new HashMap<>();

    @Override
    public synchronized byte[] read(String file, long offset, int length) throws IOException {
        if (failsToRead) {
            throw new IOException("Too many open files");
        }
        return super.read(file, offset, length);
    }

    @Override
    public synchronized void write(String file, long offset, byte[] bytes) throws IOException {
        byte[] written = full ? Arrays.copyOf(bytes, bytes.length / 2) : bytes;
        super.write(file, offset, written);
        sizes.merge(file, offset + written.length, Math::max);
        if (full) {
            throw new IOException("No space left on device");
        }
    }

    @Override
    public void force(String file) throws IOException {
        if (failsToForce) {
            throw new IOException("Input/output error");
        }
        forced.put(file, sizes.getOrDefault(file, 0L));
    }

    @Override
    public synchronized void delete(String file) {
        super.delete(file);
        sizes.remove(file);
        forced.remove(file);
    }

    @Override
    public long spareBytes() {
        return fileSystemBytes - bytes();
    }

    long bytes() {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    long size(String file) {
        return sizes.get(file);
    }

    List<String> names(String suffix) {
        return sizes.keySet().stream()
                .filter(file -> file.endsWith(suffix) && sizes.get(file) > 0)
                .toList();
    }

    void wipe() {
        names("").forEach(this::delete);
        List.copyOf(sizes.keySet()).forEach(this::delete);
    }

    void replaceWith(SimulatedFiles other) {
        wipe();
        other.sizes.keySet().forEach(file -> set(file, other.contents(file)));
    }

    /** What was not forced may be whole, cut short, partly zeros, or missing. */
    void losePower(Random random) {
        for (String file : List.copyOf(sizes.keySet())) {
            byte[] bytes = contents(file);
            int safe = forced.getOrDefault(file, 0L).intValue();
            int from = safe + random.nextInt(bytes.length - safe + 1);
            switch (random.nextInt(4)) {
                case 0 -> set(file, Arrays.copyOf(bytes, from));
                case 1 -> {
                    Arrays.fill(bytes, from, from + random.nextInt(bytes.length - from + 1), (byte) 0);
                    set(file, bytes);
                }
                case 2 -> {
                    if (forced.containsKey(file)) {
                        set(file, Arrays.copyOf(bytes, safe));
                    } else {
                        delete(file);
                    }
                }
                default -> set(file, bytes);
            }
        }
    }

    void flipBit(String file, Random random) {
        byte[] bytes = contents(file);
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
        set(file, bytes);
    }

    private byte[] contents(String file) {
        try {
            return super.read(file, 0, sizes.get(file).intValue());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void set(String file, byte[] bytes) {
        delete(file);
        try {
            super.write(file, 0, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sizes.put(file, (long) bytes.length);
        forced.put(file, (long) bytes.length);
    }
}
