package io.skipcast.election;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;

/** Runs an election in simulated time over FIFO links, whose delay depends only on the link and the send time. */
final class Network {
    /** Must not fall as the send time grows, which keeps a link FIFO. */
    interface Delays {
        long arrival(long from, long to, long sentAt);
    }

    static final Delays UNIT_DELAYS = (from, to, sentAt) -> sentAt + 1;

    private record Event(long time, long order, Runnable action) {}

    final Map<Long, AlgorithmA> nodes = new HashMap<>();
    final Map<Long, Long> finishTimes = new HashMap<>();

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final Graph graph;
    private final Delays delays;
    private long now;
    private long scheduled;

    private Network(Graph graph, Delays delays) {
        this.graph = graph;
        this.delays = delays;
    }

    /** Each direction of each link has its own latency, and its own timetable of departures. */
    static Delays unevenDelays(long seed) {
        Map<List<Long>, int[]> links = new HashMap<>();
        return (from, to, sentAt) -> {
            int[] link = links.computeIfAbsent(List.of(from, to), unused -> {
                Random random = new Random(seed + 31 * from + to);
                return new int[] {1 + random.nextInt(1 << random.nextInt(9)), 1 + random.nextInt(7)};
            });
            return (sentAt / link[1] + 1) * link[1] + link[0];
        };
    }

    static Network runAlgorithmA(Graph graph, Delays delays, Map<Long, Long> startTimes) {
        Network network = new Network(graph, delays);
        for (long id : graph.nodes()) {
            int degree = graph.neighbours(id).size();
            network.nodes.put(id, new AlgorithmA(id, degree, (port, message) -> network.carry(id, port, message)));
        }
        startTimes.forEach((id, time) -> network.at(time, network.nodes.get(id)::start));
        network.drain();
        return network;
    }

    /** The paper's yardstick A*: a node that learns anything tells every neighbour all that it knows. */
    static Network runAlgorithmAStar(Graph graph, Delays delays, Map<Long, Long> startTimes) {
        Network network = new Network(graph, delays);
        Map<Long, Set<Set<Long>>> facts = new HashMap<>();
        startTimes.forEach((id, time) -> network.at(time, () -> network.tell(id, Set.of(), facts)));
        network.drain();
        return network;
    }

    long messagesSent() {
        return nodes.values().stream().mapToLong(AlgorithmA::messagesSent).sum();
    }

    private void carry(long from, int port, ElectionMessage message) {
        long to = graph.neighbours(from).get(port);
        byte[] bytes = message.encode();
        at(delays.arrival(from, to, now), () -> {
            nodes.get(to).receive(graph.neighbours(to).indexOf(from), ElectionMessage.decode(bytes));
            if (nodes.get(to).finished()) {
                finishTimes.putIfAbsent(to, now);
            }
        });
    }

    /** A fact is one id, which stands for that node's degree, or two, which stand for an edge. */
    private void tell(long id, Set<Set<Long>> news, Map<Long, Set<Set<Long>>> facts) {
        Set<Set<Long>> known = facts.computeIfAbsent(id, unused -> new HashSet<>());
        boolean woken = known.add(Set.of(id));
        if (!known.addAll(news) && !woken) {
            return;
        }
        if (known.size() == graph.nodes().size() + graph.edgeCount()) {
            finishTimes.putIfAbsent(id, now);
        }
        for (long to : graph.neighbours(id)) {
            Set<Set<Long>> message = new HashSet<>(known);
            message.add(Set.of(id, to));
            at(delays.arrival(id, to, now), () -> tell(to, message, facts));
        }
    }

    private void at(long time, Runnable action) {
        events.add(new Event(time, scheduled++, action));
    }

    private void drain() {
        while (!events.isEmpty()) {
            Event event = events.remove();
            now = event.time();
            event.action().run();
        }
    }
}
