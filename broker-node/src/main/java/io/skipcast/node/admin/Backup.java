package io.skipcast.node.admin;

import io.skipcast.node.backlog.BacklogCopies;
import io.skipcast.node.backlog.Cursor;
import io.skipcast.node.retained.RetainedCopies;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.SessionExport;
import io.skipcast.node.storage.Storage;
import io.skipcast.node.storage.plan.ShardPlanner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads a cluster's state a part at a time, while it serves. It first notes where each session shard's log ends, and takes
 * no later message. The other brokers keep nothing for it, so it outlasts failovers, and needs no closing.
 */
public final class Backup {
    private static final int GROUP_SESSIONS = 1_000;
    private static final long GROUP_BYTES = 1 << 20;
    private static final int CLAIMS_AT_ONCE = 100;
    private static final BackupPart SHARD_LOST = new BackupPart.Failed("the cluster lost a shard meanwhile");

    private final Peers peers;
    private final Clock clock;
    private final Storage storage;
    private final Requests requests;
    private final BrokerReports reports;
    private final SessionExport sessions;
    private final RetainedCopies retained;

    private final Map<Long, Long> logEnds = new HashMap<>();
    private final Deque<String> unexported = new ArrayDeque<>();

    /** What is left to read for the last group. */
    private final Deque<BacklogCopies.Read> reads = new ArrayDeque<>();

    private boolean started;
    private long firstView;
    private int groupSessions = GROUP_SESSIONS;
    private Optional<String> idsAfter = Optional.of("");
    private int slot;
    private String topicsAfter = "";

    Backup(
            Peers peers,
            Clock clock,
            Storage storage,
            Requests requests,
            BrokerReports reports,
            SessionExport sessions,
            RetainedCopies retained) {
        this.peers = peers;
        this.clock = clock;
        this.storage = storage;
        this.requests = requests;
        this.reports = reports;
        this.sessions = sessions;
        this.retained = retained;
    }

    /** Call it again after each answer, until that is the end or a failure. A part may be empty. */
    public void next(Consumer<BackupPart> done) {
        if (!started) {
            start(done);
        } else if (reports.hasLostSince(firstView)) {
            // What was in it would just be missing, and the file would look whole.
            done.accept(SHARD_LOST);
        } else if (!reads.isEmpty()) {
            readMessages(reads.removeFirst(), done);
        } else if (!unexported.isEmpty()) {
            fillGroup(new ArrayList<>(), done);
        } else if (idsAfter.isPresent()) {
            listIds(idsAfter.get(), done);
        } else if (slot < ShardPlanner.RETAINED_SLOTS) {
            readRetained(done);
        } else {
            done.accept(new BackupPart.End());
        }
    }

    private void start(Consumer<BackupPart> done) {
        started = true;
        firstView = peers.viewNumber();
        long takenAtMillis = clock.epochMillis();
        requests.askAll(new BacklogCopies.AskEnds(), (Map<Long, BacklogCopies.Ends> answers) -> {
            answers.values().forEach(ends -> logEnds.putAll(ends.byShardId()));
            done.accept(new BackupPart.Start(takenAtMillis));
        });
    }

    private void listIds(String after, Consumer<BackupPart> done) {
        requests.<SessionExport.Ids>untilAnswered(answer -> sessions.listIds(after, answer), ids -> {
            unexported.addAll(ids.clientIds());
            // A restore gives a whole group to one broker, so even a few sessions make a group for each.
            groupSessions = Math.min(
                    GROUP_SESSIONS,
                    1 + (unexported.size() - 1) / peers.members().size());
            idsAfter = ids.more() ? Optional.of(unexported.getLast()) : Optional.empty();
            next(done);
        });
    }

    private void fillGroup(List<SessionExport.Exported> group, Consumer<BackupPart> done) {
        long bytes = group.stream().mapToLong(each -> each.image().weight()).sum();
        if (unexported.isEmpty() || group.size() >= groupSessions || bytes >= GROUP_BYTES) {
            planReads(group);
            done.accept(new BackupPart.Group(
                    group.stream().map(SessionExport.Exported::image).toList()));
            return;
        }
        Countdown exports = new Countdown(() -> fillGroup(group, done));
        int claims = Math.min(CLAIMS_AT_ONCE, groupSessions - group.size());
        for (int i = 0; i < claims && !unexported.isEmpty(); i++) {
            Runnable exported = exports.add();
            sessions.export(unexported.removeFirst(), session -> {
                session.ifPresent(group::add);
                exported.run();
            });
        }
        exports.start();
    }

    /** Older backlogs are read first. Counted back from the newest, the sessions' own all fall into one round. */
    private void planReads(List<SessionExport.Exported> group) {
        int rounds = group.stream().mapToInt(each -> each.parts().size()).max().orElse(0);
        for (int back = rounds; back > 0; back--) {
            Map<Long, Map<Integer, Cursor.Part>> byShard = new LinkedHashMap<>();
            for (int session = 0; session < group.size(); session++) {
                List<Cursor.Part> parts = group.get(session).parts();
                if (parts.size() >= back) {
                    Cursor.Part part = parts.get(parts.size() - back);
                    byShard.computeIfAbsent(part.address().shardId(), none -> new LinkedHashMap<>())
                            .put(session, part);
                }
            }
            byShard.forEach((shardId, parts) -> reads.add(
                    new BacklogCopies.Read(shardId, parts, 0, logEnds.getOrDefault(shardId, Long.MAX_VALUE))));
        }
    }

    private void readMessages(BacklogCopies.Read read, Consumer<BackupPart> done) {
        requests.<BackupPart>untilAnswered(
                answer -> storage.ownerOf(read.shardId())
                        .ifPresentOrElse(
                                owner -> peers.ask(
                                        owner, read, (BacklogCopies.Page page) -> answer.accept(took(read, page))),
                                () -> answer.accept(SHARD_LOST)),
                done);
    }

    private BackupPart took(BacklogCopies.Read read, BacklogCopies.Page page) {
        page.next()
                .ifPresent(next ->
                        reads.addFirst(new BacklogCopies.Read(read.shardId(), read.parts(), next, read.until())));
        return new BackupPart.Messages(page.messages());
    }

    private void readRetained(Consumer<BackupPart> done) {
        requests.<RetainedCopies.Page>untilAnswered(answer -> retained.read(slot, topicsAfter, answer), page -> {
            slot += page.resumeAfter().isEmpty() ? 1 : 0;
            topicsAfter = page.resumeAfter().orElse("");
            done.accept(new BackupPart.Retained(page.messages()));
        });
    }
}
