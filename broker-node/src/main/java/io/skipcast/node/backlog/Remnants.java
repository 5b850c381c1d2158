package io.skipcast.node.backlog;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The backlogs that sessions left behind when they moved. No message is copied for a move: the session's new broker reads
 * each remnant a page at a time, as its client takes them, and says how far it has got.
 */
final class Remnants {
    @Tag(35)
    record Read(Cursor.Address address, long from, int maxCount) implements Peers.Request<BacklogPage> {}

    /** A floor of {@link Long#MAX_VALUE} deletes the remnant. */
    @Tag(36)
    record Trim(Cursor.Address address, long floor, long count, long bytes) implements Peers.Request<Peers.Done> {}

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Map<String, List<Backlog>> byClientId = new HashMap<>();

    Remnants(Peers peers, LeaseGate lease, Storage storage, Function<Cursor.Address, Optional<Backlog>> find) {
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        peers.answer(
                Read.class,
                Lane.PAYLOAD,
                BacklogPage.class,
                (from, read, reply) -> find.apply(read.address)
                        .ifPresentOrElse(
                                backlog -> BacklogPage.read(backlog, read.from, read.maxCount, reply),
                                () -> reply.accept(BacklogPage.GONE)));
        peers.answer(Trim.class, Lane.CONTROL, Peers.Done.class, (from, trim, reply) -> {
            find.apply(trim.address)
                    .filter(backlog -> backlog.session().state() == Backlog.State.REMNANT)
                    .ifPresent(backlog -> trim(backlog, trim));
            storage.whenStored(() -> reply.accept(Peers.DONE));
        });
    }

    List<Backlog> of(String clientId) {
        return byClientId.getOrDefault(clientId, List.of());
    }

    void add(Backlog remnant) {
        byClientId
                .computeIfAbsent(remnant.session().clientId(), none -> new ArrayList<>(1))
                .add(remnant);
    }

    void remove(Backlog remnant) {
        byClientId.computeIfPresent(
                remnant.session().clientId(), (id, all) -> all.remove(remnant) && all.isEmpty() ? null : all);
    }

    void read(Cursor.Address address, long from, int maxCount, Consumer<BacklogPage> done) {
        askOwner(address, new Read(address, from, maxCount), BacklogPage.GONE, done);
    }

    void trim(Trim request, Runnable done) {
        askOwner(request.address, request, Peers.DONE, answer -> done.run());
    }

    private <A extends Record, Q extends Record & Peers.Request<A>> void askOwner(
            Cursor.Address address, Q request, A ifLost, Consumer<A> done) {
        peers.untilDone(finished -> lease.then(peers.inThisView(() -> {
            Consumer<A> finish = answer -> {
                finished.run();
                done.accept(answer);
            };
            storage.ownerOf(address.shardId())
                    .ifPresentOrElse(owner -> peers.ask(owner, request, finish), () -> finish.accept(ifLost));
        })));
    }

    private void trim(Backlog remnant, Trim trim) {
        remnant.raiseFloor(trim.floor);
        remnant.recount(trim.count, trim.bytes);
        if (remnant.isRead()) {
            remove(remnant);
            remnant.delete();
        }
    }
}
