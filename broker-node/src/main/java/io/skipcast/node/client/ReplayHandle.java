package io.skipcast.node.client;

import io.skipcast.node.model.InternalMessage;
import java.util.List;

/** A subscription with a cursor, as its connection sees it. Call it on the node's thread. Once closed, it ignores calls. */
public interface ReplayHandle {
    /** Stands for one that was refused at once. */
    ReplayHandle REFUSED = new ReplayHandle() {
        @Override
        public void sendRetained(List<InternalMessage> messages) {}

        @Override
        public void start() {}

        @Override
        public void reportProgress() {}

        @Override
        public void close() {}
    };

    /** Delivers retained messages, with no cursor. Call it after {@link ReplayListener#opened} and before {@link #start}. */
    void sendRetained(List<InternalMessage> messages);

    /** Follows {@link ReplayListener#opened}. */
    void start();

    /** Asks for {@link ReplayListener#progressed} once it is live, and then every few seconds while the cursor moves. */
    void reportProgress();

    /** The end of its connection does this too. */
    void close();
}
