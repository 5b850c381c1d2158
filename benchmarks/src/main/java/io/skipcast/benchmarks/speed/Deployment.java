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
        NATS,
        JETSTREAM
    }

    List<Long> pids() {
        return processes.stream().map(Child::pid).toList();
    }

    /** In a cluster, each subscriber is one broker along from the publisher of its number. */
    Target target(String... flags) {
        return targetAt(ports, flags);
    }

    Target targetAt(List<Integer> publisherPorts, String... flags) {
        List<String> all = new ArrayList<>(
                List.of("-P", commas(publisherPorts), "-S", commas(oneAlong(publisherPorts)), "-B", commas(pids())));
        all.addAll(List.of(flags));
        return switch (kind) {
            case NATS -> Target.of(all).speaking(Nats::new);
            case JETSTREAM -> Target.of(all).speaking((names, bytes) -> new JetStream(names, bytes, ports));
            default -> Target.of(all);
        };
    }

    /** What {@link #target} says, for another program's environment. */
    List<String> variables() {
        return List.of(
                "PORTS=" + commas(ports), "SUBSCRIBER_PORTS=" + commas(oneAlong(ports)), "PIDS=" + commas(pids()));
    }

    /** NATS has no acknowledgements, and its cluster confirms a subscription before the other nodes know of it. */
    Workload workload(String flags) {
        boolean settles = ports.size() > 1 && (kind == Kind.NATS || kind == Kind.JETSTREAM);
        return Workload.of(flags + (kind == Kind.NATS ? " -q 0" : "") + (settles ? " --settle 1" : ""));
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

    private static List<Integer> oneAlong(List<Integer> ports) {
        List<Integer> rotated = new ArrayList<>(ports);
        Collections.rotate(rotated, -1);
        return rotated;
    }

    private static String commas(List<?> values) {
        return values.stream().map(Object::toString).collect(Collectors.joining(","));
    }
}
