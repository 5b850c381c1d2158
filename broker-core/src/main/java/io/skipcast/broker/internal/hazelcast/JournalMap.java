package io.skipcast.broker.internal.hazelcast;

import com.hazelcast.cluster.Address;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.Predicates;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One broker's chunks in the map that all brokers share. They are all in one partition, so they are copied, and lost,
 * together: a journal cannot lose its newest chunks and still look whole.
 *
 * <p>Every method blocks, on purpose. Hazelcast runs the callbacks of its asynchronous calls in the common pool, which
 * on two cores means a new thread for each.
 */
final class JournalMap {
    private static final HexFormat HEX = HexFormat.of();
    private static final int HEX_DIGITS = 16;
    private static final long WRITE_TIMEOUT_MILLIS = 1_500;

    private final HazelcastInstance hazelcast;
    private final IMap<String, byte[]> map;
    private final String broker;

    JournalMap(HazelcastInstance hazelcast, long brokerId) {
        this.hazelcast = hazelcast;
        this.map = hazelcast.getMap(MemberConfig.JOURNALS);
        this.broker = HEX.toHexDigits(brokerId);
    }

    /** Gives up early: Hazelcast does not resend a request that a reset connection lost, and would wait for long. */
    void set(long number, byte[] value) {
        try {
            map.setAsync(key(number), value).toCompletableFuture().get(WRITE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    boolean contains(long number) {
        return map.containsKey(key(number));
    }

    /** The highest number, or -1 if there is no chunk. */
    long highest() {
        return map.keySet(below(Long.MAX_VALUE)).stream()
                .mapToLong(JournalMap::number)
                .max()
                .orElse(-1);
    }

    /** The chunks that there are from {@code first} to {@code last}, both included. */
    Map<Long, byte[]> get(long first, long last) {
        Set<String> keys = new HashSet<>();
        for (long number = first; number <= last; number++) {
            keys.add(key(number));
        }
        Map<Long, byte[]> chunks = new HashMap<>();
        map.getAll(keys).forEach((key, value) -> chunks.put(number(key), value));
        return chunks;
    }

    void removeBelow(long number) {
        map.removeAll(below(number));
    }

    int partitionId() {
        return hazelcast.getPartitionService().getPartition(broker).getPartitionId();
    }

    /**
     * Whether a live member holds the backup. Hazelcast reports a write as done when the partition has no backup yet, as
     * after a join or a crash, or when the backup's member has just left. Its public API does not tell.
     */
    boolean hasBackup() {
        Address backup = ((HazelcastInstanceProxy) hazelcast)
                .getOriginal()
                .node
                .getPartitionService()
                .getPartition(partitionId(), false)
                .getReplicaAddress(1);
        return hazelcast.getCluster().getMembers().stream()
                .anyMatch(member -> member.getAddress().equals(backup));
    }

    /** Keys sort by broker and number, and what follows the @ picks the partition. */
    private String key(long number) {
        return broker + HEX.toHexDigits(number) + "@" + broker;
    }

    private static long number(String key) {
        return HexFormat.fromHexDigitsToLong(key, HEX_DIGITS, 2 * HEX_DIGITS);
    }

    private Predicate<String, byte[]> below(long number) {
        return Predicates.partitionPredicate(
                broker, Predicates.between("__key", broker, broker + HEX.toHexDigits(number)));
    }
}
