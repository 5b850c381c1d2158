package io.skipcast.node.session;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.Pipeline;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes clients' publishes into the pipeline. At QoS 2 it keeps each packet id until the client releases it. A stored
 * session journals the id with the message first, so that after a crash the message is neither lost nor routed twice.
 */
final class Qos2Receiver {
    /** A QoS 2 packet id that is in use. */
    static final class Unreleased {
        private long key = TypedJournal.NO_KEY;
        private SessionImage.Received received;

        private Unreleased(SessionImage.Received received) {
            this.received = received;
        }
    }

    private final Pipeline pipeline;
    private final TypedJournal ledger;
    private final LeaseGate serving;
    private final Set<Session> interrupted = new LinkedHashSet<>();

    Qos2Receiver(Parts parts, Pipeline pipeline) {
        this.pipeline = pipeline;
        this.ledger = parts.ledger();
        this.serving = parts.serving();
    }

    void publish(SessionConnection from, Session session, InternalMessage message, int packetId) {
        if (message.qos() == 0) {
            pipeline.publish(message, session.clientId, null);
        } else if (message.qos() == 1) {
            pipeline.publish(message, session.clientId, outcome -> from.published(packetId, outcome));
        } else if (unreleased(session).containsKey(packetId)) {
            // The first copy may still be on its way, and may yet be refused.
            pipeline.afterPublished(sequence -> from.published(
                    packetId,
                    unreleased(session).containsKey(packetId) ? PublishOutcome.ACCEPTED : PublishOutcome.STORAGE_FULL));
        } else if (session.stored() && !ledger.journal().hasRoom()) {
            pipeline.afterPublished(sequence -> from.published(packetId, PublishOutcome.STORAGE_FULL));
        } else {
            Unreleased entry = new Unreleased(new SessionImage.Received(packetId, Optional.empty(), List.of()));
            unreleased(session).put(packetId, entry);
            route(session, entry, message, outcome -> from.published(packetId, outcome));
        }
    }

    /** Once PUBCOMP is sent the client may use the id again, so the release is stored first. */
    void release(SessionConnection from, Session session, int packetId) {
        boolean known = remove(session, packetId);
        if (session.stored()) {
            serving.whenStored(() -> from.released(packetId, known));
        } else {
            from.released(packetId, known);
        }
    }

    List<SessionImage.Received> images(Session session) {
        return unreleased(session).values().stream()
                .map(entry -> entry.received)
                .toList();
    }

    void restore(Session session, SessionImage.Received received) {
        Unreleased entry = new Unreleased(received);
        unreleased(session).put(received.packetId(), entry);
        save(session, entry, received);
        if (received.unrouted().isPresent()) {
            interrupted.add(session);
        }
    }

    /** Routes the messages that dead brokers left unfinished. Call when only one copy of each session is left. */
    void resumeInterrupted() {
        for (Session session : interrupted) {
            for (Unreleased entry : unreleased(session).values()) {
                entry.received.unrouted().ifPresent(message -> route(session, entry, message, outcome -> {}));
            }
        }
        interrupted.clear();
    }

    void forget(Session session) {
        interrupted.remove(session);
        if (session.unreleased != null) {
            session.unreleased.values().forEach(entry -> ledger.delete(entry.key));
            session.unreleased.clear();
        }
    }

    private void route(Session session, Unreleased entry, InternalMessage message, Consumer<PublishOutcome> done) {
        int packetId = entry.received.packetId();
        Consumer<PublishOutcome> finish = outcome -> {
            boolean current = unreleased(session).get(packetId) == entry;
            if (current && outcome == PublishOutcome.ACCEPTED) {
                save(session, entry, new SessionImage.Received(packetId, Optional.empty(), List.of()));
            } else if (current && outcome == PublishOutcome.STORAGE_FULL) {
                remove(session, packetId);
            }
            done.accept(outcome);
        };
        if (!session.stored()) {
            pipeline.publish(message, session.clientId, finish);
            return;
        }
        List<MessageId> ids = new ArrayList<>(entry.received.ids());
        ids.add(pipeline.publishJournaled(message, session.clientId, entry.received.ids(), finish));
        save(session, entry, new SessionImage.Received(packetId, Optional.of(message), ids));
    }

    private void save(Session session, Unreleased entry, SessionImage.Received received) {
        entry.received = received;
        if (session.stored()) {
            entry.key = entry.key == TypedJournal.NO_KEY ? ledger.newKey() : entry.key;
            ledger.put(entry.key, new Entries.ReceivedEntry(session.key, received));
        }
    }

    private boolean remove(Session session, int packetId) {
        Unreleased entry = unreleased(session).remove(packetId);
        if (entry != null) {
            ledger.delete(entry.key);
        }
        return entry != null;
    }

    private static Map<Integer, Unreleased> unreleased(Session session) {
        if (session.unreleased == null) {
            session.unreleased = new LinkedHashMap<>();
        }
        return session.unreleased;
    }
}
