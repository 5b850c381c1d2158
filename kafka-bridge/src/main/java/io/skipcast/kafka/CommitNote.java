package io.skipcast.kafka;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;

/**
 * What a route writes beside each offset that it commits, for whoever reads the partition next.
 *
 * @param source stands for the route's topics or pattern. A group with such a note has begun to read those.
 * @param topicId tells a topic from an earlier one of the same name
 * @param newestMillis the latest timestamp read so far, which tells history from news if the log is ever cut back
 * @param retainedGeneration that of the cluster when the partition's last values were all retained, or 0
 */
record CommitNote(int source, Uuid topicId, long newestMillis, long retainedGeneration) {
    private static final Pattern FORM =
            Pattern.compile("skipcast (-?\\d{1,10}) ([\\w-]{22}) (-?\\d{1,19}) (-?\\d{1,19})");

    /** Empty for an offset that something else committed. */
    static Optional<CommitNote> of(OffsetAndMetadata committed) {
        Matcher note = FORM.matcher(committed.metadata());
        return note.matches()
                ? Optional.of(new CommitNote(
                        Integer.parseInt(note.group(1)),
                        Uuid.fromString(note.group(2)),
                        Long.parseLong(note.group(3)),
                        Long.parseLong(note.group(4))))
                : Optional.empty();
    }

    OffsetAndMetadata at(long offset) {
        return new OffsetAndMetadata(
                offset, "skipcast " + source + " " + topicId + " " + newestMillis + " " + retainedGeneration);
    }
}
