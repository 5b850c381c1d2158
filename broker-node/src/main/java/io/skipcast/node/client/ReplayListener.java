package io.skipcast.node.client;

import io.skipcast.node.model.ReplayFailure;

/**
 * Hears of one subscription with a cursor, on the node's thread and in order with the calls to its {@link ConnectedClient},
 * which gets the messages. It must not call back into the node before it returns.
 */
public interface ReplayListener {

    /** It can be served from this cursor. Nothing is delivered until {@link ReplayHandle#start}. A live start must not pass this
     * cursor on: its first is in a message or a report. */
    void opened(String cursor);

    /** It is refused, or after {@link #opened} it has met a gap. It is closed. */
    void failed(ReplayFailure failure);

    /** It is live, and all that matches before this cursor has been delivered. See {@link ReplayHandle#reportProgress}. */
    void progressed(String cursor);
}
