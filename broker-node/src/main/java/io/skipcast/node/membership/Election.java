package io.skipcast.node.membership;

import io.skipcast.election.AlgorithmA;
import io.skipcast.election.ElectionMessage;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.skipgraph.HeadGraph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Algorithm A once for each view, on the sparse graph that the Skip Graph's head keys form. */
public final class Election {
    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final long PATIENCE_MILLIS = 3_000;

    @Tag(5)
    record Vote(byte[] message) {}

    private final Peers peers;
    private final Clock clock;
    /** Lowest first. A member's place here is its id in the run, so the largest id is the one that should lead. */
    private List<Member> ranked = List.of();

    private List<Long> neighbours = List.of();
    private @Nullable AlgorithmA run;
    private @Nullable Member leader;
    private long complainAtMillis = Long.MAX_VALUE;

    Election(Peers peers, Clock clock) {
        this.peers = peers;
        this.clock = clock;
        peers.on(Vote.class, Lane.CONTROL, (from, vote) -> {
            if (run != null && neighbours.contains(from)) {
                run.receive(neighbours.indexOf(from), ElectionMessage.decode(vote.message));
                noteResult(run);
            }
        });
    }

    /** Null until this broker's run has finished. */
    public @Nullable Member leader() {
        return leader;
    }

    public long messagesSent() {
        return run == null ? 0 : run.messagesSent();
    }

    /** As much of the graph as the run has learnt, by name. */
    public Map<String, List<String>> graph() {
        Map<String, List<String>> graph = new TreeMap<>();
        if (run != null) {
            run.graph()
                    .forEach((rank, edges) -> graph.put(
                            name(rank), edges.stream().map(this::name).sorted().toList()));
        }
        return graph;
    }

    void start(View view) {
        List<Member> youngestFirst = new ArrayList<>(view.members());
        Collections.reverse(youngestFirst);
        ranked = youngestFirst.stream()
                .sorted(Comparator.comparingInt(Member::priority))
                .toList();
        List<Long> ports = HeadGraph.of(view.ids()).getOrDefault(peers.self(), List.of());
        neighbours = ports;
        leader = null;
        complainAtMillis = clock.millis() + PATIENCE_MILLIS;
        int rank = ranked.stream().map(Member::id).toList().indexOf(peers.self());
        run = new AlgorithmA(
                rank, ports.size(), (port, message) -> peers.tell(ports.get(port), new Vote(message.encode())));
        run.start();
        noteResult(run);
    }

    /** A stalled run is retried by the links, which resend, and starts afresh if that ends in a new view. */
    void tick() {
        if (run != null && leader == null && clock.millis() >= complainAtMillis) {
            complainAtMillis = clock.millis() + 10 * PATIENCE_MILLIS;
            Set<Long> known = run.graph().keySet();
            Set<Long> incomplete = run.waitingFor();
            List<String> awaited = IntStream.range(0, ranked.size())
                    .mapToObj(Long::valueOf)
                    .filter(rank -> !known.contains(rank) || incomplete.contains(rank))
                    .map(this::name)
                    .toList();
            LOG.warn("The election in view {} is waiting for {}", peers.viewNumber(), awaited);
        }
    }

    private void noteResult(AlgorithmA current) {
        if (leader == null && current.finished()) {
            leader = ranked.get((int) current.leader());
            if (ranked.size() > 1) {
                LOG.info(
                        "{} leads view {}, elected on a graph of {} brokers and {} links",
                        leader.name(),
                        peers.viewNumber(),
                        current.nodeCount(),
                        current.edgeCount());
            }
        }
    }

    private String name(long rank) {
        return ranked.get((int) rank).name();
    }
}
