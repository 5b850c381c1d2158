package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Result;
import io.skipcast.server.bench.Target;
import io.skipcast.server.bench.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** A running broker or cluster, ready for load. */
record Deployment(String name, List<Child> processes, List<Integer> ports, Kind kind, List<ServeProcess> brokers)
        implements AutoCloseable {
    enum Kind {
        JVM,
        NATIVE,
        NATS
    }

    List<Long> pids() {
        return processes.stream().map(Child::pid).toList();
    }

    /** In a cluster, each subscriber is one broker along from the publisher of its number. */
    Target target(String... flags) {
        return targetAt(ports, flags);
    }

    Target targetAt(List<Integer> publisherPorts, String... flags) {
        List<Integer> subscriberPorts = new ArrayList<>(publisherPorts);
        Collections.rotate(subscriberPorts, -1);
        List<String> all = new ArrayList<>(
                List.of("-P", commas(publisherPorts), "-S", commas(subscriberPorts), "-B", commas(pids())));

        all.addAll(List.of(flags));
        return kind == Kind.NATS ? Target.of(all).speaking(Nats::new) : Target.of(all);
    }

    /** NATS has no acknowledgements, and its cluster confirms a subscription before the other nodes know of it. */
    Workload workload(String flags) {
        return Workload.of(kind == Kind.NATS ? flags + " -q 0" + (ports.size() > 1 ? " --settle 1" : "") : flags);
    }

    /** Connects and subscribes. */
    Load open(Target target, String flags) throws IOException {
        processes.forEach(Child::requireAlive);
        Load load = new Load(target, workload(flags), line -> {});
        try {
            load.prepare();
            return load;
        } catch (IOException e) {
            load.close();
            throw new IOException(name + " under '" + flags + "': " + e.getMessage(), e);
        }
    }

    Result run(Target target, String flags) throws IOException {
        try (Load load = open(target, flags)) {
            return load.run();
        }
    }

    Result run(String flags) throws IOException {
        return run(target(), flags);
    }

    /** Kills the last broker, and returns the seconds until the others serve without it. */
    double crashLast() {
        long killedNanos = System.nanoTime();
        brokers.get(brokers.size() - 1).close();
        Agreement.await(brokers.subList(0, brokers.size() - 1));
        return (System.nanoTime() - killedNanos) / 1e9;
    }

    @Override
    public void close() {
        processes.forEach(Child::close);
    }

    private static String commas(List<?> values) {
        return values.stream().map(Object::toString).collect(Collectors.joining(","));
    }
}
