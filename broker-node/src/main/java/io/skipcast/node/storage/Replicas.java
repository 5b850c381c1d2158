package io.skipcast.node.storage;

import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** The replicated journals of other brokers. Every call and answer is on the core thread. */
public interface Replicas {
    /** For a lone broker, which has no replica. */
    Replicas NONE = new Replicas() {
        @Override
        public <T> void read(long brokerId, Function<Contents, T> decode, Consumer<T> done) {
            done.accept(decode.apply(new Contents(new TreeMap<>(), false)));
        }

        @Override
        public void discard(long brokerId) {}
    };

    /** What was read of a journal. {@code whole} is false if it was missing or had gaps. */
    record Contents(SortedMap<Long, byte[]> entries, boolean whole) {}

    /** Reads the journal of a broker that has left. It tries until the replica answers, and may decode on another thread. */
    <T> void read(long brokerId, Function<Contents, T> decode, Consumer<T> done);

    /** Frees the journal of a broker whose state has been adopted. */
    void discard(long brokerId);
}
