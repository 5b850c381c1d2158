package io.skipcast.skipgraph;

import io.skipcast.skipgraph.Messages.Answer;
import io.skipcast.skipgraph.Messages.Purpose;
import io.skipcast.skipgraph.Messages.Query;
import io.skipcast.skipgraph.Messages.Scan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The queries and multicasts that this broker started, until their answers cover their ranges. */
final class OpenScans {
    private static final Comparator<Entry> ENTRY_ORDER =
            Comparator.comparing(Entry::key).thenComparingLong(Entry::owner);

    private final long self;
    private final Mailbox mailbox;
    private final Map<Long, Progress> open = new HashMap<>();
    private long lastId;

    OpenScans(long self, Mailbox mailbox) {
        this.self = self;
        this.mailbox = mailbox;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    void start(List<KeyRange> ranges, Purpose purpose, Consumer<QueryResult> done) {
        List<Span> spans = Span.covering(ranges);
        long id = ++lastId;
        open.put(id, new Progress(purpose instanceof Query query ? query.maxBytes() : 0, done));
        mailbox.send(self, new Scan(self, id, purpose, 0, 0, 0, spans));
    }

    void answered(long from, Answer answer) {
        Progress progress = open.get(answer.id());
        if (progress == null) {
            return; // A truncated query ends before all its answers are in.
        }
        progress.add(from, answer);
        if (progress.truncated || progress.unansweredByDepth.isEmpty()) {
            open.remove(answer.id());
            progress.done.accept(new QueryResult(new ArrayList<>(progress.entries), progress.truncated, progress.hops));
        }
    }

    private static final class Progress {
        /**
         * Parts announced less parts answered, where that is not zero. A child's answer may overtake its parent's, so
         * one total could reach zero early. The shallowest depth that still lacks an answer cannot.
         */
        final Map<Integer, Integer> unansweredByDepth = new HashMap<>(Map.of(0, 1));

        final Set<Entry> entries = new TreeSet<>(ENTRY_ORDER);
        final Consumer<QueryResult> done;
        int remainingBytes;
        boolean truncated;
        int hops;

        Progress(int maxBytes, Consumer<QueryResult> done) {
            this.remainingBytes = maxBytes;
            this.done = done;
        }

        void add(long owner, Answer answer) {
            count(answer.depth(), -1);
            count(answer.depth() + 1, answer.children());
            hops = Math.max(hops, answer.hops());
            truncated = answer.truncated();
            for (Key key : answer.keys()) {
                Entry entry = new Entry(key, owner);
                if (key.length() <= remainingBytes) {
                    remainingBytes -= entries.add(entry) ? key.length() : 0;
                } else if (!entries.contains(entry)) {
                    truncated = true;
                    return;
                }
            }
        }

        private void count(int depth, int change) {
            if (unansweredByDepth.merge(depth, change, Integer::sum) == 0) {
                unansweredByDepth.remove(depth);
            }
        }
    }
}
