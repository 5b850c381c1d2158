package io.skipcast.node.session;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds sessions that have a copy on another broker, as a crash in the middle of a handover or an adoption can leave,
 * and deletes all but the latest. It runs inside a view's barrier.
 */
final class DuplicateSessionResolver {
    @Tag(34)
    record Announce(Map<String, Long> epochs) implements Peers.Request<Beaten> {}

    record Beaten(List<String> clientIds) {}

    private final Parts parts;
    private final SessionTable table;
    private final Handover handover;
    private final Set<Session> suspects = new LinkedHashSet<>();

    DuplicateSessionResolver(Parts parts, SessionTable table, Handover handover) {
        this.parts = parts;
        this.table = table;
        this.handover = handover;
        parts.peers().answer(Announce.class, Lane.PAYLOAD, Beaten.class, (from, announce, reply) -> {
            Beaten beaten = compare(from, announce);
            parts.ledger().whenStored(() -> reply.accept(beaten));
        });
    }

    void suspect(Session session) {
        suspects.add(session);
    }

    void clear(Session session) {
        suspects.remove(session);
    }

    void activated() {
        suspects.clear();
    }

    /** A copy is stored before it is announced, since the announcement may delete the only other one. */
    void settle(Runnable done) {
        Peers peers = parts.peers();
        parts.ledger().whenStored(peers.inThisView(() -> {
            Map<String, Long> epochs = new LinkedHashMap<>();
            suspects.removeIf(session -> table.find(session.clientId) != session);
            suspects.forEach(session -> epochs.put(session.clientId, session.epoch));
            peers.askEach(
                    epochs.isEmpty() ? List.of() : peers.others(),
                    new Announce(epochs),
                    (Map<Long, Beaten> answers) -> {
                        answers.values().forEach(beaten -> beaten.clientIds.forEach(this::delete));
                        done.run();
                    });
        }));
    }

    private Beaten compare(long rival, Announce announce) {
        List<String> beaten = new ArrayList<>();
        announce.epochs.forEach((clientId, epoch) -> {
            Session mine = table.find(clientId);
            if (mine != null
                    && (mine.epoch > epoch
                            || (mine.epoch == epoch && parts.peers().self() > rival))) {
                beaten.add(clientId);
            } else {
                delete(clientId);
            }
        });
        return new Beaten(beaten);
    }

    private void delete(String clientId) {
        handover.delete(new Handover.Delete(clientId, false, true));
    }
}
