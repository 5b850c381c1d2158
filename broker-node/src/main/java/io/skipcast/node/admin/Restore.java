package io.skipcast.node.admin;

import io.skipcast.node.membership.Cluster;
import io.skipcast.node.model.Restored;
import io.skipcast.node.retained.RetainedCopies;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.SessionImport;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Puts a backup into the cluster a part at a time. The groups of sessions are dealt to the brokers in turn. */
public final class Restore {
    /** All that has been restored so far. */
    public record Progress(Restored sessions, Restored retained) {
        /** Why the restore cannot go on, or empty. */
        public String problem() {
            return sessions.plus(retained).problem();
        }
    }

    private final Peers peers;
    private final Cluster cluster;
    private final Requests requests;
    private final RetainedCopies copies;
    private final LongSupplier groupNumbers;

    private Restored sessions = Restored.NOTHING;
    private Restored retained = Restored.NOTHING;

    /** The group that is being filled, or 0. */
    private long group;

    private long target;
    private long pages;

    Restore(Peers peers, Cluster cluster, Requests requests, RetainedCopies copies, LongSupplier groupNumbers) {
        this.peers = peers;
        this.cluster = cluster;
        this.requests = requests;
        this.copies = copies;
        this.groupNumbers = groupNumbers;
    }

    /** Call it with each part in turn, after the last answer, unless that had a problem. */
    public void apply(BackupPart part, Consumer<Progress> done) {
        Runnable answer = () -> done.accept(new Progress(sessions, retained));
        if (part instanceof BackupPart.Messages page) {
            askTarget(new SessionImport.Append(group, ++pages, page.messages()), answer);
        } else if (group != 0) {
            SessionImport.Commit commit = new SessionImport.Commit(group);
            group = 0;
            askTarget(commit, () -> {
                if (sessions.problem().isEmpty()) {
                    apply(part, done);
                } else {
                    answer.run();
                }
            });
        } else if (part instanceof BackupPart.Group next && !next.sessions().isEmpty()) {
            begin(next, answer);
        } else if (part instanceof BackupPart.Retained page) {
            requests.<Restored>untilAnswered(written -> copies.write(page.messages(), written), outcome -> {
                retained = retained.plus(outcome);
                answer.run();
            });
        } else {
            answer.run();
        }
    }

    private void begin(BackupPart.Group next, Runnable done) {
        group = groupNumbers.getAsLong();
        List<Long> staying =
                peers.members().stream().filter(id -> !cluster.draining(id)).toList();
        target = staying.isEmpty() ? peers.self() : staying.get((int) (group % staying.size()));
        askTarget(new SessionImport.Begin(group, next.sessions()), done);
    }

    private <Q extends Record & Peers.Request<Restored>> void askTarget(Q request, Runnable done) {
        requests.<Restored>untilAnswered(
                answer -> {
                    if (peers.members().contains(target)) {
                        peers.ask(target, request, answer);
                    } else {
                        answer.accept(Restored.failure("a broker left the cluster while it was taking in sessions"));
                    }
                },
                outcome -> {
                    sessions = sessions.plus(outcome);
                    done.run();
                });
    }
}
