package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.SessionShard;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Leaves each client id with one session before a view serves. There can be two when a broker dies in the middle of a
 * {@link Handover}, or when clusters that ran apart meet. The later one goes on, and reads what waited in the other.
 */
final class DuplicateSessionResolver {
    /** The sessions that may have a copy elsewhere. */
    @Tag(34)
    record Announce(Map<String, SessionVersion> sessions) implements Peers.Request<Duplicates> {}

    /** The copies that the other broker had. */
    record Duplicates(Map<String, SessionVersion> sessions) {}

    private final Peers peers;
    private final Storage storage;
    private final SessionTable table;
    private final SessionBinder binder;
    private final SessionRetirer retirer;
    private Set<Session> suspects = new LinkedHashSet<>();

    /** Loaded while this broker had a session with the same client id. */
    private final List<Backlog> shadowed = new ArrayList<>();

    DuplicateSessionResolver(
            Peers peers, Storage storage, SessionTable table, SessionBinder binder, SessionRetirer retirer) {
        this.peers = peers;
        this.storage = storage;
        this.table = table;
        this.binder = binder;
        this.retirer = retirer;
        peers.answer(
                Announce.class,
                Lane.PAYLOAD,
                Duplicates.class,
                (from, announce, reply) -> storage.whenStored(peers.inThisView(() -> {
                    resolveShadowed();
                    Duplicates duplicates = new Duplicates(meet(from, announce.sessions));
                    storage.whenStored(() -> reply.accept(duplicates));
                })));
    }

    void loaded(Backlog backlog) {
        if (table.find(backlog.session().clientId()) == null) {
            suspects.add(table.adopt(backlog));
        } else {
            shadowed.add(backlog);
        }
    }

    void closing(SessionShard shard) {
        shadowed.removeIf(backlog -> backlog.shard() == shard);
    }

    void suspect(Session session) {
        suspects.add(session);
    }

    void clear(Session session) {
        suspects.remove(session);
    }

    void activated() {
        suspects = new LinkedHashSet<>();
    }

    /** A copy is stored before it is compared, since the comparison may retire the only other one. */
    void resolve(Runnable done) {
        storage.whenStored(peers.inThisView(() -> {
            resolveShadowed();
            Map<String, SessionVersion> sessions = new LinkedHashMap<>();
            suspects.removeIf(session -> table.find(session.clientId) != session);
            suspects.forEach(session -> sessions.put(session.clientId, session.version()));
            peers.askEach(
                    sessions.isEmpty() ? List.of() : peers.others(),
                    new Announce(sessions),
                    (Map<Long, Duplicates> answers) -> {
                        answers.forEach((broker, duplicates) -> meet(broker, duplicates.sessions));
                        done.run();
                    });
        }));
    }

    private void resolveShadowed() {
        for (Backlog backlog : shadowed) {
            SessionVersion other = SessionVersion.of(backlog.session());
            Session mine = table.find(backlog.session().clientId());
            if (mine != null && mine.version().epoch() >= other.epoch()) {
                retirer.retire(backlog, Optional.of(mine.version()));
                outlives(mine, other);
            } else {
                retirer.retireHere(new SessionRetirer.Retire(backlog.session().clientId(), false, Optional.of(other)));
                Session adopted = table.adopt(backlog);
                suspects.add(adopted);
                if (mine != null) {
                    outlives(adopted, mine.version());
                }
            }
        }
        shadowed.clear();
    }

    /** Both brokers run this on each other's copies, and so agree. Returns this broker's. */
    private Map<String, SessionVersion> meet(long broker, Map<String, SessionVersion> theirs) {
        Map<String, SessionVersion> duplicates = new LinkedHashMap<>();
        theirs.forEach((clientId, other) -> {
            Session mine = table.find(clientId);
            if (mine != null) {
                SessionVersion version = mine.version();
                duplicates.put(clientId, version);
                if (version.epoch() > other.epoch() || (version.epoch() == other.epoch() && peers.self() > broker)) {
                    outlives(mine, other);
                } else {
                    retirer.retireHere(new SessionRetirer.Retire(clientId, false, Optional.of(other)));
                }
            }
        });
        return duplicates;
    }

    /** A session learns of its remnants when its client connects, so a connected client has to connect again. */
    private void outlives(Session session, SessionVersion other) {
        if (session.version().inherits(other)) {
            session.backlog().update(session.backlog().session().withRemnants(true));
            if (session.connection != null) {
                binder.dismiss(session.connection, DisconnectReason.UNAVAILABLE);
            }
        }
    }
}
