package io.skipcast.node.admin;

import io.skipcast.node.session.ClientInfo;
import java.util.Optional;

/**
 * Which sessions to list. They come with the most queued bytes first, and then in the order of their client ids.
 *
 * @param user empty for any; anonymous clients have the user {@code ""}
 * @param withClean whether to list the sessions that end with their connections, too
 * @param after where the previous page ended
 */
public record SessionQuery(
        Optional<String> user,
        String idPrefix,
        State state,
        boolean withClean,
        long minQueuedBytes,
        Optional<Rank> after,
        int limit,
        long minDropped) {
    /** Whether a session's client must be there. */
    public enum State {
        ANY,
        CONNECTED,
        OFFLINE
    }

    /** A place in the order of the list. */
    public record Rank(long queuedBytes, String clientId) implements Comparable<Rank> {
        static Rank of(ClientInfo client) {
            return new Rank(client.queuedBytes(), client.clientId());
        }

        @Override
        public int compareTo(Rank other) {
            int bySize = Long.compare(other.queuedBytes, queuedBytes);
            return bySize != 0 ? bySize : clientId.compareTo(other.clientId);
        }
    }

    boolean matches(ClientInfo client) {
        return (withClean || client.persistent())
                && (state == State.ANY || client.connected() == (state == State.CONNECTED))
                && client.queuedBytes() >= minQueuedBytes
                && client.droppedMessages() >= minDropped
                && client.clientId().startsWith(idPrefix)
                && (user.isEmpty() || user.get().equals(client.user()));
    }
}
