package io.skipcast.benchmarks.containment;

import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.ClientJobs;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.ThreeBrokers;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Kills, drains and adds a broker, and times the acknowledgements on the two others until all is quiet again. */
final class ViewChanges {
    /** Enough to reach every shard. */
    private static final int PROBED_TOPICS = 60;

    private static final int SAMPLE = 200;
    private static final String EMPTY = "empty";
    private static final String LARGE = "large";

    private final ThreeBrokers brokers;
    private final Duration settle;
    private final Markdown table = new Markdown(
            "State",
            "Change",
            "Plain, s",
            "Retained, s",
            "To sessions, s",
            "Replicated after, s",
            "Sessions on each broker");
    private final Map<String, Seconds> crashes = new LinkedHashMap<>();
    private String state = EMPTY;
    private int sessions;
    private int retained;

    /** Even the empty cluster has the few sessions that the probes write to. */
    ViewChanges(ThreeBrokers brokers, Duration settle) throws InterruptedException {
        this.brokers = brokers;
        this.settle = settle;
        addSessions(PROBED_TOPICS);
    }

    void load(int retainedMessages, int offlineSessions) throws InterruptedException {
        retained = retainedMessages;
        double seconds = addSessions(offlineSessions)
                + ClientJobs.run(3, 3, part -> {
                    try (SocketClient publisher = Probe.connect(brokers.get(part))) {
                        for (int i = part; i < retained; i += 3) {
                            publisher.publish("state/" + i, ClientJobs.numbered(i, 64), true);
                        }
                        publisher.awaitAcknowledgements(0);
                    }
                });
        brokers.awaitWhole();
        state = LARGE;
        note("Loaded in " + Math.round(seconds) + " s", "", "", "", "", spread(brokers.all()));
    }

    void crash(int round) throws IOException, InterruptedException {
        ServeProcess victim = brokers.get(round);
        double pause = measure("`kill -9` of " + victim, round, others(round), victim::close);
        crashes.computeIfAbsent(state, key -> new Seconds()).add(pause);
        if (state.equals(EMPTY)) {
            victim.start();
            brokers.awaitWhole();
        } else {
            measure("Join of " + victim + ", on its old directory", round, brokers.all(), victim::start);
        }
    }

    void drainAndJoin(int round) throws IOException, InterruptedException {
        ServeProcess victim = brokers.get(round);
        measure("Drain of " + victim, round, others(round), () -> {
            victim.child().signal("TERM");
            int status = victim.child().awaitExit();
            if (status != 0) {
                throw new RunFailure(victim + " ended its drain with status " + status);
            }
        });
        Scratch.delete(victim.dataDirectory());
        measure("Join of " + victim + ", on an empty directory", round, brokers.all(), victim::start);
    }

    /** A short pause is worth nothing if the state has gone. */
    void checkSample() throws InterruptedException {
        ClientJobs.run(SAMPLE, 8, i -> {
            String id = "s" + (long) i * sessions / SAMPLE;
            int number = (int) ((long) i * retained / SAMPLE);
            try (SocketClient session = new SocketClient(brokers.get(i).mqttAddress(), id, true, 1 << 10);
                    SocketClient reader = Probe.connect(brokers.get(i))) {
                if (!session.sessionPresent()) {
                    throw new IOException(id + " has lost its session");
                }
                ClientJobs.expect(number, reader.subscribe("state/" + number, 1).receive());
            }
        });
    }

    @Override
    public String toString() {
        Seconds empty = crashes.get(EMPTY);
        Seconds large = crashes.get(LARGE);
        String ratio = empty == null || large == null
                ? ""
                : "The mean pause at `kill -9` is " + Seconds.show(large.mean() / empty.mean())
                        + " times the empty cluster's.\n";
        return table
                + "\nEach pause is the longest wait for an acknowledgement on the two other brokers. The large state is "
                + Markdown.show(retained) + " retained messages and " + Markdown.show(sessions) + " offline sessions.\n"
                + ratio;
    }

    private double addSessions(int total) throws InterruptedException {
        int first = sessions;
        sessions = Math.max(first, total);
        return ClientJobs.run(
                sessions - first,
                256,
                i -> new SocketClient(brokers.get(i).mqttAddress(), "s" + (first + i), true, 512)
                        .subscribe("inbox/" + (first + i), 1)
                        .disconnect());
    }

    /** Returns the longest pause of any probe. */
    private double measure(String name, int round, List<ServeProcess> members, Runnable change)
            throws IOException, InterruptedException {
        List<ServeProcess> witnesses = others(round);
        try (SocketClient first = plainSubscriber(witnesses.get(0));
                SocketClient second = plainSubscriber(witnesses.get(1))) {
            List<Probe> probes = new ArrayList<>();
            for (ServeProcess witness : witnesses) {
                probes.add(Probe.publishing("plain", witness, i -> "plain", false));
                probes.add(Probe.publishing("retained", witness, i -> "probed/" + i % PROBED_TOPICS, true));
                probes.add(Probe.publishing("sessions", witness, i -> "inbox/" + i % PROBED_TOPICS, false));
            }
            probes.forEach(Probe::awaitWarm);
            long startNanos = System.nanoTime();
            change.run();
            Agreement.awaitReplicated(members);
            double replicated = (System.nanoTime() - startNanos) / 1e9;
            String spread = awaitSteadySpread(members);
            Map<String, Double> pauses = new LinkedHashMap<>();
            for (Probe probe : probes) {
                probe.finish();
                pauses.merge(probe.name(), probe.longestSecondsSince(startNanos), Math::max);
            }
            List<String> cells = new ArrayList<>(List.of(name));
            pauses.values().forEach(pause -> cells.add(Seconds.show(pause)));
            cells.addAll(List.of(Seconds.show(replicated), spread));
            note(cells.toArray(String[]::new));
            return Collections.max(pauses.values());
        }
    }

    private static SocketClient plainSubscriber(ServeProcess broker) throws IOException {
        return Probe.discarding(Probe.connect(broker).subscribe("plain", 1));
    }

    /** Shards may go on moving in the background, above all onto a broker that has joined, and each move may pause. */
    private String awaitSteadySpread(List<ServeProcess> members) {
        Duration quiet = members.size() == 3 ? settle : Duration.ofSeconds(1);
        long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
        String last = spread(members);
        while (System.nanoTime() - deadline < 0) {
            long view = Agreement.await(members).view();
            Wait.hold(quiet);
            boolean still = Agreement.awaitReplicated(members).view() == view;
            String now = spread(members);
            if (still && now.equals(last)) {
                return now;
            }
            last = now;
        }
        throw new RunFailure("the sessions never came to rest: " + last);
    }

    /** The offline ones, that is. */
    private static String spread(List<ServeProcess> members) {
        return members.stream()
                .map(broker -> broker + ": " + Markdown.show(broker.metric("sessions") - broker.metric("connections")))
                .collect(Collectors.joining("; "));
    }

    private List<ServeProcess> others(int round) {
        return brokers.all().stream()
                .filter(broker -> broker != brokers.get(round))
                .toList();
    }

    private void note(String... cells) {
        List<String> row = new ArrayList<>(List.of(cells));
        row.add(0, state);
        System.err.println(String.join(" | ", row));
        table.row(row.toArray());
    }
}
