package io.skipcast.node.storage;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.storage.log.Blocks;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The copies that this broker keeps of other brokers' shards. It writes what their owners send, and understands none of it. */
final class Standby {
    /** An owner's first word in a view. Like all that follows it belongs to that view, so a deposed owner is not heard. */
    @Tag(51)
    record Follow(Manifest manifest) implements Peers.Request<Lacking> {}

    /** The closed files that the standby lacks some of, each with the bytes that it has. */
    record Lacking(List<Manifest.FileRef> files) {}

    @Tag(52)
    record Append(List<ShardWrites> shards) implements Peers.Request<Peers.Done> {}

    record ShardWrites(long shardId, List<FileWrite> writes) {}

    private final Copies copies;
    private final ViewLocal<Map<Long, Copy>> followed;

    /** {@code onFollow} hears of each shard that another broker now owns. */
    Standby(Peers peers, Copies copies, Consumer<Manifest.Identity> onFollow) {
        this.copies = copies;
        followed = new ViewLocal<>(peers, HashMap::new);
        peers.answer(Follow.class, Lane.REPLICATION, Lacking.class, (from, follow, reply) -> {
            onFollow.accept(follow.manifest.identity());
            follow(follow.manifest, reply);
        });
        peers.answer(Append.class, Lane.REPLICATION, Peers.Done.class, (from, append, reply) -> {
            Countdown written = new Countdown(() -> reply.accept(Peers.DONE));
            append.shards.forEach(shard -> copies.write(
                    Objects.requireNonNull(followed.get().get(shard.shardId)), shard.writes, written.add()));
            written.start();
        });
    }

    private void follow(Manifest manifest, Consumer<Lacking> reply) {
        Copy copy = Objects.requireNonNullElseGet(copies.find(manifest.identity()), copies::create);
        followed.get().put(manifest.identity().shardId(), copy);
        copies.write(
                copy,
                List.of(new FileWrite(manifest.fileName(), 0, Blocks.twice(manifest))),
                () -> reply.accept(new Lacking(copy.missing(manifest).stream()
                        .map(file -> new Manifest.FileRef(file.name(), copy.length(file.name())))
                        .toList())));
    }
}
