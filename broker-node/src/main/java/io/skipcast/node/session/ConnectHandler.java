package io.skipcast.node.session;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes a CONNECT to its session. It claims the client id, resumes the latest copy of the session from wherever that is
 * or starts a new one, and deletes every other copy. A new view starts each open admission again.
 */
final class ConnectHandler {
    private final Parts parts;
    private final Peers peers;
    private final ClientIdLock claims;
    private final Handover handover;
    private final DuplicateSessionResolver rivals;
    private final SessionTable table;
    private final SessionBinder presence;
    private final Map<String, SessionConnection> running = new LinkedHashMap<>();
    private final Map<String, SessionConnection> next = new HashMap<>();

    ConnectHandler(
            Parts parts,
            ClientIdLock claims,
            Handover handover,
            DuplicateSessionResolver rivals,
            SessionTable table,
            SessionBinder presence) {
        this.parts = parts;
        this.peers = parts.peers();
        this.claims = claims;
        this.handover = handover;
        this.rivals = rivals;
        this.table = table;
        this.presence = presence;
    }

    boolean idle() {
        return running.isEmpty();
    }

    void admit(SessionConnection attachment) {
        String clientId = attachment.login.clientId();
        if (running.putIfAbsent(clientId, attachment) == null) {
            start(attachment);
            return;
        }
        SessionConnection overtaken = next.put(clientId, attachment);
        if (overtaken != null) {
            presence.dismiss(overtaken, DisconnectReason.TAKEN_OVER);
        }
    }

    void installed() {
        claims.installed();
        handover.installed();
        List.copyOf(running.values()).forEach(this::start);
    }

    private void start(SessionConnection attachment) {
        parts.serving().then(peers.inThisView(() -> {
            if (attachment.ended()) {
                finish(attachment);
            } else {
                claims.acquire(attachment.login, holdings -> decide(attachment, holdings));
            }
        }));
    }

    private void decide(SessionConnection attachment, Map<Long, ClientIdLock.Holding> holdings) {
        ConnectRequest login = attachment.login;
        if (holdings.values().stream().anyMatch(holding -> !holding.user().equals(login.user()))) {
            presence.dismiss(attachment, DisconnectReason.NOT_OWNER);
        }
        if (attachment.ended()) {
            finish(attachment);
            return;
        }
        Map.Entry<Long, ClientIdLock.Holding> latest = holdings.entrySet().stream()
                .max(Comparator.comparingLong(entry -> entry.getValue().epoch()))
                .orElse(null);
        // The wall clock makes epochs comparable between clusters that have run apart.
        long epoch = Math.max(
                parts.clock().epochMillis(),
                latest == null ? 0 : latest.getValue().epoch() + 1);
        Admission admission = new Admission(
                attachment,
                epoch,
                holdings.keySet().stream().filter(id -> id != peers.self()).toList());
        if (latest == null || login.cleanStart() || !latest.getValue().stored()) {
            admission.startAfresh();
        } else if (latest.getKey() == peers.self()) {
            admission.resumeHere();
        } else if (!parts.ledger().journal().hasRoom()) {
            presence.dismiss(attachment, DisconnectReason.STORAGE_FULL);
            finish(attachment);
        } else {
            admission.resumeFrom(latest.getKey());
        }
    }

    private void finish(SessionConnection attachment) {
        String clientId = attachment.login.clientId();
        running.remove(clientId);
        claims.release(clientId);
        SessionConnection waiting = next.remove(clientId);
        if (waiting != null) {
            admit(waiting);
        }
    }

    /** The steps after the claim. */
    private final class Admission {
        private final SessionConnection attachment;
        private final ConnectRequest login;
        private final long epoch;
        private final List<Long> otherHolders;

        Admission(SessionConnection attachment, long epoch, List<Long> otherHolders) {
            this.attachment = attachment;
            this.login = attachment.login;
            this.epoch = epoch;
            this.otherHolders = otherHolders;
        }

        void startAfresh() {
            Handover.Delete delete = new Handover.Delete(login.clientId(), true, false);
            boolean deleted = handover.delete(delete);
            peers.askEach(otherHolders, delete, done -> {
                if (login.expirySeconds() > 0 && !parts.ledger().journal().hasRoom()) {
                    parts.stats().add(Count.REFUSED_STORED_BYTES, 1);
                    presence.dismiss(attachment, DisconnectReason.STORAGE_FULL);
                } else if (login.expirySeconds() > 0 && !table.grantsMemory()) {
                    presence.dismiss(attachment, DisconnectReason.STORAGE_FULL);
                }
                if (!attachment.ended()) {
                    Session session = table.create(login);
                    session.epoch = epoch;
                    presence.attach(attachment, session, false, deleted);
                }
                finish(attachment);
            });
        }

        void resumeHere() {
            peers.askEach(otherHolders, new Handover.Delete(login.clientId(), false, true), done -> resume());
        }

        void resumeFrom(long owner) {
            handover.delete(new Handover.Delete(login.clientId(), false, true));
            handover.fetch(login, owner, fetched -> fetched.ifPresentOrElse(this::secure, this::startAfresh));
        }

        /** Until the old owner has deleted its copy there are two, and a new view must settle which is the later. */
        private void secure(Session session) {
            session.epoch = epoch;
            table.save(session);
            rivals.suspect(session);
            parts.serving()
                    .whenStored(peers.inThisView(() ->
                            peers.askEach(otherHolders, new Handover.Delete(login.clientId(), false, true), done -> {
                                rivals.clear(session);
                                resume();
                            })));
        }

        private void resume() {
            Session session = table.find(login.clientId());
            if (session != null) {
                presence.takeOver(session, false);
            }
            if (session == null || table.find(login.clientId()) == null) {
                startAfresh();
                return;
            }
            if (!attachment.ended()) {
                session.epoch = epoch;
                presence.attach(attachment, session, true, false);
            }
            finish(attachment);
        }
    }
}
