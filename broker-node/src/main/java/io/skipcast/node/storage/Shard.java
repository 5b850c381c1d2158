package io.skipcast.node.storage;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.LogSnapshot;
import io.skipcast.node.storage.log.LogWriter;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.Selection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A log of messages and a journal of state that this broker owns. What is written here in one turn is stored whole or not
 * at all, on this disk and on the standbys'. {@link #whenStored} says when.
 */
public final class Shard {
    final Copy copy;

    private final LogWriter writer;
    private final Services services;
    private final Batches batches;
    /** The standbys of the view, and whether each has every file. */
    private final ViewLocal<Map<Long, Boolean>> standbys;

    private final List<LogWriter.Rewrite> rewrites = new ArrayList<>();
    private Manifest.Identity identity;
    private @Nullable ShardContents contents;
    private long epoch;
    private boolean rollDue;
    private boolean changed;
    private boolean closed;
    /** Null unless its contents are being loaded. */
    private @Nullable List<Runnable> awaitingLoad;

    private long releases;

    /** What all of a broker's shards share. */
    record Services(Peers peers, Replication replication, DiskSpace space, LogReader reader, StorageOptions options) {}

    Shard(Copy copy, LogWriter writer, Services services) {
        this.copy = copy;
        this.writer = writer;
        this.services = services;
        identity = writer.manifest().identity();
        batches = services.replication.ofSlot(identity.slot());
        standbys = new ViewLocal<>(services.peers, LinkedHashMap::new);
    }

    public long id() {
        return identity.shardId();
    }

    public Manifest.Identity identity() {
        return identity;
    }

    /** That of the next message. It starts at 1. */
    public long nextSequence() {
        return writer.nextSequence();
    }

    /** The record must carry {@link #nextSequence}. */
    public void append(LogRecord record) {
        writer.append(record);
        markChanged();
    }

    /** Sets the entry of this type and key. The type has a {@link Tag}. */
    public void put(long key, Record entry) {
        if (!closed) {
            writer.put(key, entry);
            markChanged();
        }
    }

    public void delete(Class<? extends Record> type, long key) {
        if (!closed) {
            writer.delete(type, key);
            markChanged();
        }
    }

    /** Notes that some message may have ceased to be needed, so that a sweep is worth making. */
    public void released() {
        releases++;
    }

    /** Whether every disk that holds the shard takes new data, and there are enough of them. */
    public boolean hasRoom() {
        return room() == DiskSpace.Room.PLENTY && hasEnoughCopies();
    }

    /** The same for data that replaces other data, which goes on at the limit. */
    public boolean hasRoomToReplace() {
        return room().compareTo(DiskSpace.Room.FULL) <= 0 && hasEnoughCopies();
    }

    /** Why it has no room, with the setting if one is the cause. */
    public String whyFull() {
        if (!hasEnoughCopies()) {
            return "the cluster has fewer brokers than cluster.min-copies";
        }
        DiskSpace space = services.space;
        DiskSpace.Room least = room();
        String whose = "this broker's";
        String bound = space.bound();
        for (long standby : standbys()) {
            if (space.own() != least && space.of(standby) == least) {
                whose = "a standby's";
                bound = space.boundOf(standby);
            }
        }
        return whose
                + (least == DiskSpace.Room.FAILING ? " disk fails its writes" : " storage is full (" + bound + ")");
    }

    /** Reads selected messages once all so far are stored. {@code done} is not called if the shard closes first. */
    public void read(Selection selection, long from, int maxCount, long maxBytes, Consumer<LogSnapshot.Page> done) {
        services.reader.read(this, new LogReader.Request(selection, from, maxCount, maxBytes), done);
    }

    /** As {@link Storage#whenStored}, but for this shard. */
    public void whenStored(Runnable stored, @Nullable Runnable failed) {
        batches.whenStored(stored, failed);
    }

    /** A retained shard serves its view before its contents are loaded. */
    public boolean isLoaded() {
        return awaitingLoad == null;
    }

    /** Runs an action once the contents are loaded, in the order of the calls, unless the view changes first. */
    public void whenLoaded(Runnable action) {
        whenLoadedInAnyView(services.peers.inThisView(action));
    }

    void whenLoadedInAnyView(Runnable action) {
        if (awaitingLoad == null) {
            action.run();
        } else {
            awaitingLoad.add(action);
        }
    }

    /** Whether anything waits for the load. */
    boolean isAwaited() {
        return awaitingLoad != null && !awaitingLoad.isEmpty();
    }

    void beginLoad() {
        awaitingLoad = new ArrayList<>();
    }

    void endLoad() {
        List<Runnable> waiters = Objects.requireNonNull(awaitingLoad);
        awaitingLoad = null;
        waiters.forEach(Runnable::run);
    }

    ShardContents contents() {
        return Objects.requireNonNull(contents);
    }

    void fill(ShardContents with) {
        contents = with;
    }

    LogWriter writer() {
        return writer;
    }

    Manifest manifest() {
        return writer.manifest();
    }

    LogSnapshot snapshot() {
        return writer.snapshot(copy.directory);
    }

    long releases() {
        return releases;
    }

    boolean closed() {
        return closed;
    }

    void close() {
        closed = true;
        contents().close();
    }

    /** The length of a closed file, or 0 if the shard has no such file. */
    long closedLength(String file) {
        return manifest().closedFiles().stream()
                .filter(each -> each.name().equals(file))
                .mapToLong(Manifest.FileRef::bytes)
                .findFirst()
                .orElse(0);
    }

    /** Stamps the shard with the current view at the next batch. */
    void lead(Manifest.Identity as) {
        identity = as;
        epoch = services.peers.viewNumber();
        roll(List.of());
    }

    boolean isLed() {
        return epoch == services.peers.viewNumber() && !closed;
    }

    /** Begins new files at the next batch. */
    void roll(List<LogWriter.Rewrite> with) {
        rewrites.addAll(with);
        rollDue = true;
        markChanged();
    }

    boolean isRolling() {
        return rollDue;
    }

    Set<Long> standbys() {
        return standbys.get().keySet();
    }

    void addStandby(long member) {
        standbys.get().put(member, false);
    }

    void standbyFilled(long member) {
        standbys.get().put(member, true);
    }

    boolean standbysFilled() {
        return !standbys.get().containsValue(false);
    }

    DiskSpace.Room room() {
        DiskSpace.Room least = services.space.own();
        for (long standby : standbys()) {
            DiskSpace.Room theirs = services.space.of(standby);
            least = theirs.compareTo(least) > 0 ? theirs : least;
        }
        return least;
    }

    List<FileWrite> takeWrites() {
        List<FileWrite> writes = new ArrayList<>();
        if (!closed) {
            contents().beforeCommit();
            // A manifest is written only by the owner of its view.
            if (isLed() && (rollDue || writer.isFull(services.options.segmentBytes()))) {
                writer.roll(identity, epoch, rewrites, writes);
                rewrites.clear();
                rollDue = false;
            } else {
                writer.commit(writes);
            }
        }
        changed = false;
        // What was put into a shard that had only been read goes to its standbys too, so it waits until they follow.
        if (!writes.isEmpty() && writer.pendingBytes() > 0) {
            markChanged();
        }
        return writes;
    }

    private boolean hasEnoughCopies() {
        return 1 + standbys().size() >= services.options.minCopies();
    }

    /** Has {@link ShardContents#beforeCommit} called for the next batch. */
    public void markChanged() {
        if (!changed && !closed) {
            changed = true;
            batches.changed(this);
        }
    }
}
