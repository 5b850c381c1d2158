package io.skipcast.node.routing.interest;

import io.skipcast.node.rpc.Peers;
import io.skipcast.skipgraph.SkipGraphCodec;
import io.skipcast.skipgraph.SkipGraphMessage;
import io.skipcast.wire.WireWriter;
import java.util.LinkedHashMap;
import java.util.Map;

/** Packs what one generation's graph says to a broker in a turn into one message. A wave of inserts is thousands. */
final class GraphOutbox {
    private static final int FULL_BYTES = 64 << 10;

    private final Peers peers;
    private final long generation;
    private final Map<Long, WireWriter> unsent = new LinkedHashMap<>();

    GraphOutbox(Peers peers, long generation) {
        this.peers = peers;
        this.generation = generation;
    }

    void add(long to, SkipGraphMessage message) {
        WireWriter out = unsent.computeIfAbsent(to, unused -> new WireWriter());
        SkipGraphCodec.write(message, out);
        if (out.size() >= FULL_BYTES) {
            send(to, out);
            unsent.remove(to);
        }
    }

    void flush() {
        if (!unsent.isEmpty()) {
            unsent.forEach(this::send);
            unsent.clear();
        }
    }

    private void send(long to, WireWriter messages) {
        peers.tell(to, new Overlay.GraphMessages(generation, messages.toByteArray()));
    }
}
