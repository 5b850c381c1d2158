package io.skipcast.node.session;

import io.skipcast.node.backlog.Entries;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.storage.Storage;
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
        private long key;
        private Entries.Received received;

        private Unreleased(Entries.Received received) {
            this.received = received;
        }
    }

    private final Pipeline pipeline;
    private final Storage storage;
    private final LeaseGate lease;
    private final Set<Session> interrupted = new LinkedHashSet<>();

    Qos2Receiver(Pipeline pipeline, Storage storage, LeaseGate lease) {
        this.pipeline = pipeline;
        this.storage = storage;
        this.lease = lease;
    }

    void publish(SessionConnection from, Session session, InternalMessage message, int packetId) {
        if (message.qos() == 0) {
            pipeline.publish(message, session.clientId, session.user, null);
        } else if (message.qos() == 1) {
            pipeline.publish(message, session.clientId, session.user, outcome -> from.published(packetId, outcome));
        } else if (unreleased(session).containsKey(packetId)) {
            // The first copy may still be on its way, and may yet be refused.
            pipeline.afterPublishedBy(session.clientId, () -> {
                Unreleased first = unreleased(session).get(packetId);
                answer(
                        from,
                        packetId,
                        first == null || first.received.refused()
                                ? PublishOutcome.STORAGE_FULL
                                : PublishOutcome.ACCEPTED);
            });
        } else if (session.backlog != null && !session.backlog.shard().hasRoomForNow()) {
            pipeline.afterPublishedBy(session.clientId, () -> answer(from, packetId, PublishOutcome.STORAGE_FULL));
        } else {
            Unreleased entry = new Unreleased(withoutMessage(packetId, false));
            unreleased(session).put(packetId, entry);
            route(session, entry, message, outcome -> answer(from, packetId, outcome));
        }
    }

    /** Once PUBCOMP is sent the client may use the id again, so the release is stored first. */
    void release(SessionConnection from, Session session, int packetId) {
        boolean known = remove(session, packetId);
        if (session.stored()) {
            storage.whenStored(() -> lease.then(() -> from.released(packetId, known)));
        } else {
            from.released(packetId, known);
        }
    }

    /** Takes up the packet ids that a session's backlog holds. */
    void restore(Session session) {
        session.backlog().received().forEach((key, received) -> {
            Unreleased entry = new Unreleased(received);
            entry.key = key;
            unreleased(session).put(received.packetId(), entry);
            if (received.unrouted().isPresent()) {
                interrupted.add(session);
            }
        });
    }

    /** Routes the messages that dead brokers left unfinished. Call when only one copy of each session is left. */
    void resumeInterrupted() {
        for (Session session : interrupted) {
            unreleased(session).values().stream()
                    .filter(entry -> entry.received.unrouted().isPresent())
                    .sorted((first, second) -> compareJournaling(first.received.ids(), second.received.ids()))
                    .toList()
                    .forEach(entry ->
                            route(session, entry, entry.received.unrouted().orElseThrow(), outcome -> {}));
        }
        interrupted.clear();
    }

    void forget(Session session) {
        interrupted.remove(session);
        if (session.unreleased != null) {

            session.unreleased.clear();
        }
    }

    /**
     * A refusal frees the packet id. If the disk still had it after a crash, the id's next message would pass for a repeat.
     * But a client that has not heard sends the message again, and some subscribers may have it. So the id is freed only
     * when there is a connection to tell, and a disk that has just taken a write.
     */
    private void answer(SessionConnection to, int packetId, PublishOutcome outcome) {
        if (outcome != PublishOutcome.ACCEPTED && outcome != PublishOutcome.UNAVAILABLE) {
            Session session = to.session();
            Unreleased entry = unreleased(session).get(packetId);
            boolean marked = entry != null && entry.received.refused();
            if (marked || session.unstoredRefusals > 0) {
                Runnable release = to.holdAnswers();
                storage.whenStored(() -> lease.then(() -> {
                    if (marked
                            && session.connection == to
                            && unreleased(session).get(packetId) == entry) {
                        remove(session, packetId);
                        session.unstoredRefusals++;
                        storage.whenStored(() -> session.unstoredRefusals--);
                    }
                    storage.whenStored(() -> lease.then(release));
                }));
            }
        }
        to.published(packetId, outcome);
    }

    private void route(Session session, Unreleased entry, InternalMessage message, Consumer<PublishOutcome> done) {
        int packetId = entry.received.packetId();
        Consumer<PublishOutcome> finish = outcome -> {
            boolean current = unreleased(session).get(packetId) == entry;
            if (current && outcome == PublishOutcome.ACCEPTED) {
                save(session, entry, withoutMessage(packetId, false));
            } else if (current && outcome != PublishOutcome.UNAVAILABLE) {
                if (session.stored()) {
                    save(session, entry, withoutMessage(packetId, true));
                } else {
                    remove(session, packetId);
                }
            }
            done.accept(outcome);
        };
        if (!session.stored()) {
            pipeline.publish(message, session.clientId, session.user, finish);
            return;
        }
        Consumer<List<MessageId>> journal = ids -> {
            if (unreleased(session).get(packetId) == entry) {
                save(session, entry, new Entries.Received(packetId, Optional.of(message), ids, false));
            }
        };
        pipeline.publishJournaled(message, session.clientId, session.user, entry.received.ids(), journal, finish);
    }

    /** Each broker journals a session's messages in order, so the one that first had the later of two has had both. */
    private static int compareJournaling(List<MessageId> first, List<MessageId> second) {
        for (MessageId one : first) {
            for (MessageId other : second) {
                if (one.origin() == other.origin()) {
                    return Long.compare(one.sequence(), other.sequence());
                }
            }
        }
        return 0;
    }

    private static Entries.Received withoutMessage(int packetId, boolean refused) {
        return new Entries.Received(packetId, Optional.empty(), List.of(), refused);
    }

    private void save(Session session, Unreleased entry, Entries.Received received) {
        entry.received = received;
        if (session.backlog != null) {
            entry.key = session.backlog.putReceived(entry.key, received);
        }
    }

    private boolean remove(Session session, int packetId) {
        Unreleased entry = unreleased(session).remove(packetId);
        if (entry != null && session.backlog != null) {
            session.backlog.deleteReceived(entry.key);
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
