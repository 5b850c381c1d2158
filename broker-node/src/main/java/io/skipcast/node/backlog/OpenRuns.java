package io.skipcast.node.backlog;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The audiences that have gathered messages and not offered them yet. A session must get its messages in the order of the
 * log, so it is in at most one of these: of the audiences that share members with others, only one is open at a time.
 */
final class OpenRuns {
    private final List<StoredAudience> opened = new ArrayList<>();
    private @Nullable StoredAudience mixed;

    void opening(StoredAudience audience, boolean sharesMembers) {
        if (sharesMembers) {
            flushMixed();
            mixed = audience;
        }
        opened.add(audience);
    }

    /** Offers a session all that has been stored for it so far. */
    void flushFor(Backlog backlog) {
        if (backlog.onlyMembership != null) {
            backlog.onlyMembership.audience().flush();
        } else if (backlog.audiences > 0) {
            flushMixed();
        }
    }

    void flushAll() {
        opened.forEach(StoredAudience::flush);
        opened.clear();
        mixed = null;
    }

    private void flushMixed() {
        if (mixed != null) {
            mixed.flush();
        }
    }
}
