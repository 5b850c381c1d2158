package io.skipcast.broker.internal.io.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Keeps other brokers out of a directory. On POSIX, closing any channel to a file drops the process's lock on it, so a
 * second broker in this JVM must never open the real lock file. It is stopped at a gate file instead, by the JVM's own
 * table of locks, which unlike a static field also spans class loaders.
 */
final class DirectoryLock implements Closeable {
    private final FileChannel gate;
    private final FileChannel lock;

    private DirectoryLock(FileChannel gate, FileChannel lock) {
        this.gate = gate;
        this.lock = lock;
    }

    static DirectoryLock take(Path directory) throws IOException {
        FileChannel gate = lock(directory, "lock-jvm");
        try {
            return new DirectoryLock(gate, lock(directory, "lock"));
        } catch (IOException e) {
            gate.close();
            throw e;
        }
    }

    private static FileChannel lock(Path directory, String file) throws IOException {
        FileChannel channel =
                FileChannel.open(PrivateFiles.ensureFile(directory.resolve(file)), StandardOpenOption.WRITE);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
            if (!locked) {
                throw inUse(directory, "another process");
            }
            return channel;
        } catch (OverlappingFileLockException e) {
            throw inUse(directory, "this JVM");
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    private static IOException inUse(Path directory, String where) {
        return new IOException("The data directory " + directory + " is in use by a broker in " + where
                + ". Give each broker a data-dir of its own.");
    }

    @Override
    public void close() throws IOException {
        try (gate) {
            lock.close();
        }
    }
}
