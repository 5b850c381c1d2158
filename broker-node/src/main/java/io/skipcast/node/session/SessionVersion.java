package io.skipcast.node.session;

import io.skipcast.node.backlog.Entries;

/** What brokers tell each other of a session, to decide which of two copies goes on. See {@link Entries.SessionEntry}. */
record SessionVersion(long epoch, long cleanEpoch, String user, boolean stored) {
    static SessionVersion of(Entries.SessionEntry entry) {
        return new SessionVersion(entry.epoch(), entry.cleanEpoch(), entry.user(), true);
    }

    /** Whether the messages that wait in an earlier copy are owed to this one. */
    boolean inherits(SessionVersion earlier) {
        return stored && earlier.stored && user.equals(earlier.user) && earlier.epoch >= cleanEpoch;
    }
}
