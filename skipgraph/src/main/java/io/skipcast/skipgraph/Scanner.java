package io.skipcast.skipgraph;

import io.skipcast.skipgraph.Messages.Answer;
import io.skipcast.skipgraph.Messages.Multicast;
import io.skipcast.skipgraph.Messages.Query;
import io.skipcast.skipgraph.Messages.Scan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Multi-range forwarding: cuts a scan's spans at this broker's keys, cuts each piece at its key's links, and sends each
 * neighbour all its pieces together.
 */
final class Scanner {
    private static final int MIN_BATCH_BYTES = 256;
    private static final int MAX_BATCH_BYTES = 64 * 1024;

    private final long self;
    private final NodeIndex index;
    private final Gaps gaps;
    private final Mailbox mailbox;
    private final SkipGraph.Effects effects;
    private boolean parksReads = true;

    Scanner(long self, NodeIndex index, Gaps gaps, Mailbox mailbox, SkipGraph.Effects effects) {
        this.self = self;
        this.index = index;
        this.gaps = gaps;
        this.mailbox = mailbox;
        this.effects = effects;
    }

    void disableParking() {
        parksReads = false;
    }

    void scan(Scan scan) {
        Pass pass = new Pass(scan);
        for (Span span : scan.spans()) {
            if (!pass.cutAtKeys(span)) {
                mailbox.send(scan.origin(), new Answer(scan.id(), scan.depth(), scan.hops(), 0, true, pass.found));
                return;
            }
        }
        pass.handOn();
        // What handOn sent is only queued, so it leaves after this call returns.
        if (scan.purpose() instanceof Multicast multicast && !pass.found.isEmpty()) {
            effects.multicastReceived(pass.found, multicast.payload());
        }
    }

    /** This broker's work on one part of a scan. */
    private final class Pass {
        private final Scan scan;
        private final List<Key> found = new ArrayList<>();
        private final Map<Long, List<Span>> forwarded = new LinkedHashMap<>();
        private final Map<GraphNode, List<Span>> parked = new LinkedHashMap<>();
        private int foundBytes;

        Pass(Scan scan) {
            this.scan = scan;
            this.foundBytes = scan.foundBytes();
        }

        /** Returns false once a query has found more than it may. */
        boolean cutAtKeys(Span span) {
            Position from = span.from();
            GraphNode node = index.atOrBefore(from);
            while (true) {
                if (!node.hidden && node.position.equals(from) && !collect(from.key())) {
                    return false;
                }
                GraphNode next = index.after(node);
                if (next == null || !next.position.isBefore(span.to())) {
                    cutAtLinks(node, from, span.to());
                    return true;
                }
                cutAtLinks(node, from, next.position);
                node = next;
                from = next.position;
            }
        }

        private boolean collect(Key key) {
            if (scan.purpose() instanceof Query query) {
                if (key.length() > query.maxBytes() - foundBytes) {
                    return false;
                }
                foundBytes += key.length();
            }
            found.add(key);
            return true;
        }

        private void cutAtLinks(GraphNode node, Position from, Position to) {
            Position end = to;
            for (int level = node.topDistinctLevel(); level >= 0 && from.isBefore(end); level--) {
                Position link = node.link(level);
                if (link.isBefore(end)) {
                    Span piece = new Span(link.max(from), end);
                    if (link.owner() == self) {
                        add(parked, gaps.awaitedFor(node, link), piece);
                    } else {
                        add(forwarded, link.owner(), piece);
                    }
                    end = piece.from();
                }
            }
            // The rest is the node's own gap, and so empty. But a frozen gap may already have a new owner, and keys.
            if (node.isFrozenAt(0) && parksReads && from.isBefore(end)) {
                add(parked, node, new Span(from, end));
            }
        }

        void handOn() {
            Map<Long, List<List<Span>>> toSend = inBatches(forwarded);
            Map<GraphNode, List<List<Span>>> toPark = inBatches(parked);
            int children = countBatches(toSend) + countBatches(toPark);
            List<Key> keys = scan.purpose() instanceof Query ? found : List.of();
            // A lone child with nothing to report stands in for its parent, so a plain relay sends no answer.
            boolean answers = children != 1 || !keys.isEmpty();
            int depth = answers ? scan.depth() + 1 : scan.depth();
            toSend.forEach((to, all) -> all.forEach(spans -> mailbox.send(to, child(depth, scan.hops() + 1, spans))));
            toPark.forEach((node, all) -> all.forEach(spans -> mailbox.park(node, child(depth, scan.hops(), spans))));
            if (answers) {
                mailbox.send(scan.origin(), new Answer(scan.id(), scan.depth(), scan.hops(), children, false, keys));
            }
        }

        private Scan child(int depth, int hops, List<Span> spans) {
            return new Scan(scan.origin(), scan.id(), scan.purpose(), depth, hops, foundBytes, spans);
        }

        private <T> Map<T, List<List<Span>>> inBatches(Map<T, List<Span>> pieces) {
            int limitBytes = scan.purpose() instanceof Query query
                    ? Math.max(MIN_BATCH_BYTES, Math.min(MAX_BATCH_BYTES, query.maxBytes()))
                    : MAX_BATCH_BYTES;
            Map<T, List<List<Span>>> batches = new LinkedHashMap<>();
            pieces.forEach((target, spans) -> batches.put(target, Span.batches(spans, limitBytes)));
            return batches;
        }
    }

    private static <T> void add(Map<T, List<Span>> pieces, T target, Span piece) {
        pieces.computeIfAbsent(target, unused -> new ArrayList<>()).add(piece);
    }

    private static int countBatches(Map<?, List<List<Span>>> batches) {
        int count = 0;
        for (List<List<Span>> ofOneTarget : batches.values()) {
            count += ofOneTarget.size();
        }
        return count;
    }
}
