package io.skipcast.benchmarks.containment;

import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.ClientJobs;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.ThreeBrokers;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Freezes a broker, and times clients of the two others, each of which also has a {@link Hog}. */
final class Bystanders {
    private static final int COLD_TOPICS = 100;

    /** After 64 cold topics a broker would cache every route, and look up no more. */
    private static final Duration COLD_PERIOD = Duration.ofMillis(300);

    /** The longest waits of one kind of client: at rest, until the eviction, and through it. */
    private record Waits(double atRest, double beforeEviction, double throughEviction) {
        Waits longest(Waits other) {
            return new Waits(
                    Math.max(atRest, other.atRest),
                    Math.max(beforeEviction, other.beforeEviction),
                    Math.max(throughEviction, other.throughEviction));
        }
    }

    private final ThreeBrokers brokers;
    private final Map<String, Waits> waits = new TreeMap<>();
    private final Seconds evictions = new Seconds();
    private final List<SocketClient> subscribers = new ArrayList<>();
    private long coldMessages;
    private long lookups;

    Bystanders(ThreeBrokers brokers) {
        this.brokers = brokers;
    }

    void freeze(int round) throws IOException, InterruptedException {
        ServeProcess victim = brokers.get(round);
        List<ServeProcess> healthy = List.of(brokers.get(round + 1), brokers.get(round + 2));
        subscribers.add(Probe.discarding(Probe.connect(victim)
                .subscribe(coldTopics(round + "-victim"), 1)
                .subscribe("hog", 1)));
        List<Hog> hogs = List.of(new Hog(healthy.get(0), "hog"), new Hog(healthy.get(1), "hog"));
        List<Pair> pairs = pairs(round, healthy, victim);
        List<Probe> probes = new ArrayList<>();
        pairs.stream().filter(pair -> !pair.isCold()).forEach(pair -> probes.add(pair.start()));
        probes.forEach(Probe::awaitWarm);
        long view = Agreement.await(brokers.all()).view();
        lookups -= lookupsOf(healthy);
        long restNanos = System.nanoTime();
        List<Probe> cold = pairs.stream().filter(Pair::isCold).map(Pair::start).toList();
        probes.addAll(cold);
        Wait.hold(Duration.ofSeconds(1));

        long frozenNanos = System.nanoTime();
        victim.child().signal("STOP");
        hogs.forEach(hog -> hog.flood(true));
        long evictedNanos = lastSeenServing(healthy, view);
        hogs.forEach(hog -> hog.flood(false));
        coldMessages += cold.stream().mapToInt(Probe::trips).sum();
        lookups += lookupsOf(healthy);
        Agreement.await(healthy);
        hogs.forEach(hog -> probes.add(hog.probe()));
        for (Probe probe : probes) {
            probe.finish();
            Waits seen = new Waits(
                    probe.longestSeconds(restNanos, frozenNanos),
                    probe.longestSeconds(frozenNanos, evictedNanos),
                    probe.longestSecondsSince(frozenNanos));
            waits.merge(probe.name(), seen, Waits::longest);
        }
        evictions.add((evictedNanos - frozenNanos) / 1e9);
        for (SocketClient subscriber : subscribers) {
            subscriber.close();
        }
        subscribers.clear();
        victim.child().signal("CONT");
        brokers.awaitWhole();
    }

    @Override
    public String toString() {
        Markdown table = new Markdown("Longest wait, s", "At rest", "Before the eviction", "Through the eviction");
        waits.forEach((name, longest) -> table.row(
                name,
                Seconds.show(longest.atRest),
                Seconds.show(longest.beforeEviction),
                Seconds.show(longest.throughEviction)));
        return table
                + "\nA bystander waits for its acknowledgement and its delivery. The frozen broker was evicted after "
                + evictions + " s.\nUntil then, " + coldMessages + " messages to cold topics took " + lookups
                + " lookups.\n";
    }

    private List<Pair> pairs(int round, List<ServeProcess> healthy, ServeProcess victim) throws IOException {
        List<Pair> pairs = new ArrayList<>();
        for (ServeProcess from : healthy) {
            for (ServeProcess to : healthy) {
                String route = round + "-" + from + "-" + to;
                String where = from == to ? "on the same broker" : "on the other healthy broker";
                pairs.add(pair(
                        "Bystander: hot topic, subscriber " + where, from, Probe.connect(to), List.of("hot-" + route)));
                pairs.add(pair(
                        "Bystander: cold topics, subscriber " + where, from, Probe.connect(to), coldTopics(route)));
                String id = "persistent-" + route;
                SocketClient persistent = new SocketClient(to.mqttAddress(), id, true, 1 << 10);
                if (!hasOnDisk(to, id)) {
                    throw new RunFailure("cannot tell where sessions are kept: " + id + " is in no journal of " + to);
                }
                String name = hasOnDisk(victim, id)
                        ? "Needs it: persistent subscriber whose standby is frozen"
                        : "Bystander: persistent subscriber " + where;
                pairs.add(pair(name, from, persistent, List.of("stored-" + route)));
            }
        }
        return pairs;
    }

    private Pair pair(String name, ServeProcess from, SocketClient subscriber, List<String> topics) throws IOException {
        subscribers.add(subscriber.subscribe(topics, 1));
        return new Pair(name, Probe.connect(from), subscriber, topics);
    }

    private record Pair(String name, SocketClient publisher, SocketClient subscriber, List<String> topics) {
        boolean isCold() {
            return topics.size() > 1;
        }

        Probe start() {
            return new Probe(name, isCold() ? COLD_PERIOD : Probe.PERIOD, publisher, number -> {
                publisher.publish(topics.get(number % topics.size()), ClientJobs.numbered(number, 64), false);
                publisher.awaitAcknowledgements(0);
                ClientJobs.expect(number, subscriber.receive());
            });
        }
    }

    /** Each broker's keys lie between the others' in the Skip Graph, the victim's too. */
    private static List<String> coldTopics(String route) {
        return IntStream.range(0, COLD_TOPICS)
                .mapToObj(i -> "cold-" + i + "-" + route)
                .toList();
    }

    private static long lookupsOf(List<ServeProcess> healthy) {
        return healthy.stream()
                .mapToLong(broker -> broker.metric("route_lookups_total"))
                .sum();
    }

    /** Waits for the eviction, and returns when these brokers were last asked and still served in the old view. */
    private static long lastSeenServing(List<ServeProcess> healthy, long view) {
        AtomicLong seenNanos = new AtomicLong(System.nanoTime());
        Wait.until("the frozen broker to be evicted", () -> {
            long askedNanos = System.nanoTime();
            List<Long> views = healthy.stream()
                    .flatMap(broker -> broker.status().stream())
                    .map(status -> status.path("view").asLong())
                    .toList();
            if (views.equals(List.of(view, view))) {
                seenNanos.set(askedNanos);
            }
            return views.stream().anyMatch(seen -> seen > view);
        });
        return seenNanos.get();
    }

    /** No API names a session's standby, but its client id is in the journal there once CONNACK has come. */
    private static boolean hasOnDisk(ServeProcess broker, String clientId) throws IOException {
        try (Stream<Path> files = Files.walk(broker.dataDirectory())) {
            for (Path journal :
                    files.filter(file -> file.toString().endsWith(".state")).toList()) {
                if (Files.readString(journal, StandardCharsets.ISO_8859_1).contains(clientId)) {
                    return true;
                }
            }
            return false;
        } catch (NoSuchFileException | UncheckedIOException e) {
            return hasOnDisk(broker, clientId); // The broker has just replaced a file.
        }
    }
}
