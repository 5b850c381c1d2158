package io.skipcast.skipgraph;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Brokers on a seeded network that is FIFO per pair, with very uneven delays. Every message crosses the codec. */
final class Cluster {
    final SplittableRandom random;
    final List<Long> members = new ArrayList<>();
    final Map<Long, SkipGraph> graphs = new LinkedHashMap<>();
    MulticastListener listener = (broker, keys, payload) -> {};
    Consumer<SkipGraphMessage> wiretap = message -> {};
    long messages;
    int largestMessageBytes;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final Map<Pair, Long> lastArrival = new HashMap<>();
    private final Map<Long, List<Runnable>> heldUntilStart = new HashMap<>();
    private long now;
    private long scheduled;

    interface MulticastListener {
        void received(long broker, List<Key> keys, byte[] payload);
    }

    private record Event(long time, long order, Runnable action) {}

    private record Pair(long from, long to) {}

    Cluster(long seed, int brokers) {
        random = new SplittableRandom(seed);
        for (int i = 0; i < brokers; i++) {
            admit();
        }
        members.forEach(broker -> start(broker, members));
    }

    static Key key(String text) {
        return Key.of(text);
    }

    /** Keys that sort as their numbers do. */
    static Key key(int number) {
        return key("k/" + Integer.toString(10_000_000 + number).substring(1));
    }

    static byte[] encode(SkipGraphMessage message) {
        WireWriter out = new WireWriter();
        SkipGraphCodec.write(message, out);
        return out.toByteArray();
    }

    static SkipGraphMessage decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        SkipGraphMessage message = SkipGraphCodec.read(in);
        in.expectEnd();
        return message;
    }

    /** Adds a member that has not built its graph yet. */
    long admit() {
        long broker = random.nextLong();
        members.add(broker);
        return broker;
    }

    SkipGraph start(long broker, List<Long> knownMembers) {
        SkipGraph graph = new SkipGraph(broker, knownMembers, random.split(), new SkipGraph.Effects() {
            @Override
            public void send(long to, SkipGraphMessage message) {
                transmit(broker, to, message);
            }

            @Override
            public void multicastReceived(List<Key> keys, byte[] payload) {
                listener.received(broker, keys, payload);
            }
        });
        graphs.put(broker, graph);
        heldUntilStart.getOrDefault(broker, List.of()).forEach(Runnable::run);
        heldUntilStart.remove(broker);
        return graph;
    }

    /** Ends the generation: its graphs and its messages are gone. */
    void crash(long broker) {
        members.remove(broker);
        graphs.clear();
        events.clear();
        heldUntilStart.clear();
    }

    SkipGraph graph(int index) {
        return graphs.get(members.get(index % members.size()));
    }

    long anyRunningBroker() {
        while (true) {
            long broker = members.get(random.nextInt(members.size()));
            if (graphs.containsKey(broker)) {
                return broker;
            }
        }
    }

    void after(long delay, Runnable action) {
        events.add(new Event(now + delay, scheduled++, action));
    }

    void runFor(long duration) {
        long end = now + duration;
        while (!events.isEmpty() && events.peek().time() <= end) {
            step();
        }
        now = end;
    }

    void settle() {
        for (int steps = 0; !events.isEmpty(); steps++) {
            if (steps > 20_000_000) {
                throw new AssertionError("The cluster does not settle");
            }
            step();
        }
    }

    QueryResult query(SkipGraph from, List<KeyRange> ranges, int maxBytes) {
        AtomicReference<QueryResult> result = new AtomicReference<>();
        from.query(ranges, maxBytes, result::set);
        settle();
        return result.get();
    }

    /** Returns whether it finished. */
    boolean multicast(SkipGraph from, List<KeyRange> ranges, byte[] payload) {
        AtomicBoolean done = new AtomicBoolean();
        from.multicast(ranges, payload, () -> done.set(true));
        settle();
        return done.get();
    }

    void resetCounts() {
        messages = 0;
        largestMessageBytes = 0;
    }

    private void step() {
        Event event = events.remove();
        now = event.time();
        event.action().run();
    }

    private void transmit(long from, long to, SkipGraphMessage message) {
        if (from == to) {
            throw new AssertionError("A broker sent itself " + message);
        }
        wiretap.accept(message);
        byte[] bytes = encode(message);
        messages++;
        largestMessageBytes = Math.max(largestMessageBytes, bytes.length);
        long delay = 1 + random.nextInt(random.nextInt(10) == 0 ? 300 : 10);
        long arrival = lastArrival.merge(new Pair(from, to), now + delay, Math::max);
        after(arrival - now, () -> deliver(from, to, bytes));
    }

    private void deliver(long from, long to, byte[] bytes) {
        SkipGraph graph = graphs.get(to);
        if (graph == null) {
            heldUntilStart.computeIfAbsent(to, unused -> new ArrayList<>()).add(() -> deliver(from, to, bytes));
        } else {
            graph.receive(from, decode(bytes));
        }
    }
}
