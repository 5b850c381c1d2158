package io.skipcast.broker.internal.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import io.skipcast.broker.internal.link.ClusterSecret;
import io.skipcast.broker.internal.thread.Worker;
import io.skipcast.node.storage.Recovered;
import io.skipcast.node.storage.Replicas;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and frees the journals of brokers that have left. */
final class ReplicaReader implements Replicas {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaReader.class);
    private static final long RETRY_MILLIS = 100;
    private static final int CHUNKS_PER_FETCH = 32;
    private static final int MAX_DISCARDS_REMEMBERED = 1_024;

    private final HazelcastInstance hazelcast;
    private final ClusterSecret secret;
    private final Roster roster;
    private final Worker worker;
    private final Executor core;

    /**
     * For each broker that was discarded, whether it has been a member since. One that is evicted may write on, or come
     * back with a merge, before it learns of that. This belongs to the worker's thread.
     */
    private final Map<Long, Boolean> discarded = new LinkedHashMap<>();

    ReplicaReader(HazelcastInstance hazelcast, ClusterSecret secret, Roster roster, Worker worker, Executor core) {
        this.hazelcast = hazelcast;
        this.secret = secret;
        this.roster = roster;
        this.worker = worker;
        this.core = core;
    }

    @Override
    public <T> void read(long brokerId, Function<Contents, T> decode, Consumer<T> done) {
        worker.run(() -> {
            Contents contents = tryRead(brokerId);
            if (contents == null) {
                worker.runAfter(RETRY_MILLIS, () -> read(brokerId, decode, done));
            } else {
                // A failure to decode is thrown on the core thread, where it ends the node.
                CompletableFuture<T> decoded =
                        CompletableFuture.completedFuture(contents).thenApply(decode);
                core.execute(() -> done.accept(decoded.join()));
            }
        });
    }

    @Override
    public void discard(long brokerId) {
        worker.run(() -> {
            discarded.put(brokerId, true);
            if (discarded.size() > MAX_DISCARDS_REMEMBERED) {
                discarded.remove(discarded.keySet().iterator().next());
            }
        });
    }

    /** Removes the journals of discarded brokers that can write no more. It blocks, and is for the worker's thread. */
    void removeDiscarded() {
        for (Map.Entry<Long, Boolean> broker : discarded.entrySet()) {
            if (roster.contains(broker.getKey())) {
                broker.setValue(true);
            } else if (broker.getValue()) {
                new JournalMap(hazelcast, broker.getKey()).removeBelow(Long.MAX_VALUE);
                broker.setValue(false);
            }
        }
    }

    /** Returns null if the read should be repeated. */
    private @Nullable Contents tryRead(long brokerId) {
        try {
            JournalMap map = new JournalMap(hazelcast, brokerId);
            long highest = map.highest();
            Recovered journal = Recovered.fold(highest, new Fetcher(map, new ChunkCipher(secret, brokerId)));
            boolean whole = highest >= 0 && journal.whole();
            // A gap is no loss if the broker is still writing, and has trimmed what was about to be read.
            return whole || map.highest() == highest ? new Contents(journal.entries(), whole) : null;
        } catch (RuntimeException e) {
            LOG.debug("Cannot read the replica of broker {} yet", brokerId, e);
            return null;
        }
    }

    /** Serves chunks that are asked for in falling order, several to a round trip. */
    private static final class Fetcher implements LongFunction<byte @Nullable []> {
        private final JournalMap map;
        private final ChunkCipher cipher;
        private Map<Long, byte[]> fetched = Map.of();

        Fetcher(JournalMap map, ChunkCipher cipher) {
            this.map = map;
            this.cipher = cipher;
        }

        @Override
        public byte @Nullable [] apply(long number) {
            if (!fetched.containsKey(number)) {
                fetched = map.get(Math.max(0, number - CHUNKS_PER_FETCH + 1), number);
            }
            return cipher.open(number, fetched.get(number));
        }
    }
}
