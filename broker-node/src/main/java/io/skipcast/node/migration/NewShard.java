package io.skipcast.node.migration;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.storage.log.FileStore;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.LogWriter;
import io.skipcast.node.storage.log.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shard that is written straight to its files, with no broker running. */
final class NewShard {
    private static final long SEGMENT_BYTES = 16 << 20;
    private static final int BATCH_BYTES = 1 << 20;

    private final FileStore files;
    private final Manifest.Identity identity;
    private final String directory;
    private final LogWriter writer;
    private long lastKey;

    NewShard(FileStore files, Manifest.Identity identity) throws IOException {
        this.files = files;
        this.identity = identity;
        directory = HexFormat.of().toHexDigits(identity.shardId());
        writer = new LogWriter(identity, identity.shardId());
        write(true);
    }

    long nextSequence() {
        return writer.nextSequence();
    }

    /** Returns its sequence number. */
    long append(long[] feeds, @Nullable DeliveryOptions options, InternalMessage message) throws IOException {
        long sequence = nextSequence();
        writer.append(new LogRecord(sequence, LogRecord.LOCAL, feeds, 0, options, message));
        writeIfDue();
        return sequence;
    }

    void put(long key, Record entry) throws IOException {
        writer.put(key, entry);
        writeIfDue();
    }

    /** For an entry that nothing refers to. */
    void add(Record entry) throws IOException {
        put(++lastKey, entry);
    }

    void finish() throws IOException {
        write(true);
        for (String file : files.list(directory).keySet()) {
            files.force(directory + "/" + file);
        }
    }

    private void writeIfDue() throws IOException {
        if (writer.pendingBytes() >= BATCH_BYTES) {
            write(writer.isFull(SEGMENT_BYTES));
        }
    }

    private void write(boolean roll) throws IOException {
        List<FileWrite> writes = new ArrayList<>();
        if (roll) {
            writer.roll(identity, 0, List.of(), writes);
        } else {
            writer.commit(writes);
        }
        for (FileWrite write : writes) {
            files.write(directory + "/" + write.file(), write.offset(), write.bytes());
        }
    }
}
