package io.skipcast.node.client;

/** A subscription with a cursor, as its connection sees it. Call it on the node's thread. Once closed, it ignores calls. */
public interface ReplayHandle {
    /** Stands for one that was refused at once. */
    ReplayHandle REFUSED = new ReplayHandle() {
        @Override
        public void start() {}

        @Override
        public void reportProgress() {}

        @Override
        public void close() {}
    };

    /** Follows {@link ReplayListener#opened}. */
    void start();

    /** Asks for {@link ReplayListener#progressed} once it is live, and then every few seconds while the cursor moves. */
    void reportProgress();

    /** The end of its connection does this too. */
    void close();
}
