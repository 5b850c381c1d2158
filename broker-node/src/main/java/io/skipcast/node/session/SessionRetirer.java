package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Cursor;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Clears a client id's other copies out of the way of the one that goes on. A copy whose messages are owed to that one
 * stays as a remnant, and any other is discarded.
 */
final class SessionRetirer {
    /** {@code successor} is empty if the client starts a new session, and {@code returningUser} if no CONNECT is the cause. */
    @Tag(33)
    record Retire(
            String clientId, boolean cleanStart, Optional<SessionVersion> successor, Optional<String> returningUser)
            implements Peers.Request<Retired> {
        Retire(String clientId, boolean cleanStart, Optional<SessionVersion> successor) {
            this(clientId, cleanStart, successor, Optional.empty());
        }
    }

    record Retired(List<Cursor.Remnant> remnants) {}

    private final Peers peers;
    private final Backlogs backlogs;
    private final SessionTable table;
    private final SessionBinder binder;
    private final Wills wills;

    SessionRetirer(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Backlogs backlogs,
            SessionTable table,
            SessionBinder binder,
            Wills wills) {
        this.peers = peers;
        this.backlogs = backlogs;
        this.table = table;
        this.binder = binder;
        this.wills = wills;
        peers.answer(Retire.class, Lane.CONTROL, Retired.class, (from, request, reply) -> {
            boolean stored = retireHere(request);
            Retired retired = new Retired(remnantsHere(request));
            Runnable answer = () -> wills.afterWillOf(request.clientId, () -> reply.accept(retired));
            if (stored) {
                storage.whenStored(() -> lease.then(answer));
            } else {
                answer.run();
            }
        });
    }

    /** Retires this broker's copy. True if anything of the client id was stored here. */
    boolean retireHere(Retire request) {
        Session session = table.find(request.clientId);
        if (session != null) {
            binder.takeOver(session, request.cleanStart);
            if (table.forget(session) && session.backlog != null) {
                retire(session.backlog, request.successor);
            }
        }
        request.returningUser.ifPresent(user -> wills.clientReturned(request.clientId, user, request.cleanStart));
        return (session != null && session.stored()) || backlogs.hasRemnants(request.clientId);
    }

    /** For a backlog that has no session in the table. */
    void retire(Backlog backlog, Optional<SessionVersion> successor) {
        if (isOwedTo(successor, backlog.session())) {
            backlogs.leaveBehind(backlog);
        } else {
            backlogs.discard(backlog);
        }
    }

    /** Retires the copies on other brokers, and gives all the remnants that the successor has to read. A new view cancels it. */
    void retireElsewhere(Collection<Long> brokers, Retire request, Consumer<List<Cursor.Remnant>> done) {
        peers.askEach(brokers, request, (Map<Long, Retired> answers) -> {
            List<Cursor.Remnant> remnants = new ArrayList<>(remnantsHere(request));
            answers.values().forEach(answer -> remnants.addAll(answer.remnants));
            done.accept(remnants);
        });
    }

    private List<Cursor.Remnant> remnantsHere(Retire request) {
        return backlogs.keepRemnants(request.clientId, remnant -> isOwedTo(request.successor, remnant));
    }

    private static boolean isOwedTo(Optional<SessionVersion> successor, Entries.SessionEntry earlier) {
        return successor.isPresent() && successor.get().inherits(SessionVersion.of(earlier));
    }
}
