package io.skipcast.node.admin;

import io.skipcast.node.backlog.QueuedMessage;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.retained.RetainedCopies;
import io.skipcast.node.session.SessionImage;
import java.util.List;

/**
 * A backup is a {@link Start}, groups of sessions that are each followed by their messages, the retained messages, and an
 * {@link End}. The shapes of these records are the format of its file.
 */
public sealed interface BackupPart {
    /** @param takenAtMillis all that was acknowledged before this is in the backup, unless it was gone when its turn came */
    @Tag(1)
    record Start(long takenAtMillis) implements BackupPart {}

    @Tag(2)
    record Group(List<SessionImage> sessions) implements BackupPart {}

    /** For the last group. Each session's come in their order. */
    @Tag(3)
    record Messages(List<QueuedMessage> messages) implements BackupPart {}

    @Tag(4)
    record Retained(List<RetainedCopies.Copy> messages) implements BackupPart {}

    @Tag(5)
    record End() implements BackupPart {}

    /** Ends a backup that could not be finished. */
    @Tag(6)
    record Failed(String reason) implements BackupPart {}
}
