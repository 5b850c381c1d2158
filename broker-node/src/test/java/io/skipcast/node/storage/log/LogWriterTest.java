package io.skipcast.node.storage.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.retained.RetainedEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogWriterTest {
    private final LogWriter writer = new LogWriter(new Manifest.Identity(1, 1, 0, ""), 1);
    private final MemoryFileStore files = new MemoryFileStore();
    private final Map<String, Long> lengths = new HashMap<>();

    @Test
    void aBatchWhoseJournalCameWithoutItsMessagesIsLeftOut() throws IOException {
        writer.roll(writer.manifest().identity(), 1, List.of(), new ArrayList<>());
        Manifest manifest = writer.manifest();
        store(batch("whole"));
        store(batch("torn").stream()
                .filter(write -> write.file().equals(manifest.openState()))
                .toList());

        LogWriter.Loaded loaded = LogWriter.load(
                files, "copy", manifest, lengths.get(manifest.openState()), lengths.get(manifest.openSegment()), 2);

        List<String> topics = new ArrayList<>();
        loaded.entries().take(RetainedEntry.class, 100, (key, entry) -> topics.add(entry.topic()));
        assertThat(topics).containsExactly("whole");
        assertThat(loaded.writer().nextSequence()).isEqualTo(2);
    }

    private List<FileWrite> batch(String topic) {
        long sequence = writer.nextSequence();
        InternalMessage message = InternalMessage.of(topic, new byte[1], 1, true);
        writer.append(new LogRecord(sequence, LogRecord.LOCAL, LogRecord.NO_FEEDS, 0, null, message));
        writer.put(sequence, new RetainedEntry(topic, message.weight(), 0, 0, ""));
        List<FileWrite> writes = new ArrayList<>();
        writer.commit(writes);
        return writes;
    }

    private void store(List<FileWrite> writes) throws IOException {
        for (FileWrite write : writes) {
            files.write("copy/" + write.file(), write.offset(), write.bytes());
            lengths.merge(write.file(), (long) write.bytes().length, Long::sum);
        }
    }
}
