package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.server.bench.Usage;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/**
 * What {@code where} costs. Each message is in one of 100 groups, which stands in its topic and in its JSON. Each subscriber
 * wants some groups, and asks for them either by an expression or by plain filters, so both get the very same deliveries.
 */
@Command(name = "where", description = "100 distinct expressions over 1,000 subscribers, against plain subscriptions.")
public final class Where extends Scenario {
    private static final int SUBSCRIBERS = 1_000;
    private static final int GROUPS = 100;
    private static final int BURST = 2 * GROUPS;
    private static final List<Integer> GROUPS_WANTED = List.of(100, 10, 1);
    private static final List<byte[]> PAYLOADS = IntStream.range(0, GROUPS)
            .mapToObj(group -> ("{\"group\":" + group + ",\"region\":\"eu\",\"teams\":[{\"name\":\"Ajax\",\"goals\":2},"
                            + "{\"name\":\"Porto\",\"goals\":1}],\"price\":100.5}")
                    .getBytes(UTF_8))
            .toList();

    public Where() {
        super("1g");
    }

    @Override
    String measure(Lab lab) throws IOException {
        Deployment broker = lab.skipcast(1);
        List<Crowd> crowds = new ArrayList<>();
        try {
            for (int wanted : GROUPS_WANTED) {
                for (boolean byExpression : List.of(false, true)) {
                    Crowd crowd = new Crowd(broker, "c" + crowds.size(), wanted);
                    crowds.add(crowd);
                    crowd.subscribe(byExpression);
                }
            }
            for (double spent = 0; spent < warmUpSeconds; spent += crowds.size()) {
                for (Crowd crowd : crowds) {
                    crowd.nanosPerDelivery(1);
                }
            }
            for (int round = 0; round < repeats; round++) {
                for (Crowd crowd : crowds) {
                    crowd.cost.add(crowd.nanosPerDelivery(seconds));
                }
            }
            return report(crowds);
        } finally {
            for (Crowd crowd : crowds) {
                crowd.close();
            }
        }
    }

    private static String report(List<Crowd> crowds) {
        Markdown table = new Markdown("Each expression matches", "Plain filters", "With `where`", "Ratio");
        for (int i = 0; i < crowds.size(); i += 2) {
            Figures plain = crowds.get(i).cost;
            Figures where = crowds.get(i + 1).cost;
            table.row(100 * crowds.get(i).wanted / GROUPS + "%", plain, where, ratio(where.median(), plain.median()));
        }
        return table + "\nIn nanoseconds of broker CPU for each delivery.\n";
    }

    /** A publisher and its subscribers, on topics of their own. */
    private static final class Crowd {
        final Figures cost = new Figures();
        final int wanted;

        private final Deployment broker;
        private final String name;
        private final SocketClient publisher;
        private final List<SocketClient> subscribers = new ArrayList<>();

        Crowd(Deployment broker, String name, int wanted) throws IOException {
            this.broker = broker;
            this.name = name;
            this.wanted = wanted;
            publisher = new SocketClient(broker.ports().get(0), name, false, 64 << 10);
        }

        void subscribe(boolean byExpression) throws IOException {
            for (int i = 0; i < SUBSCRIBERS; i++) {
                SocketClient subscriber = new SocketClient(broker.ports().get(0), name + "-" + i, false, 16 << 10);
                subscribers.add(subscriber);
                subscriber.subscribe(byExpression ? List.of(withExpression(i)) : plainFilters(i), 0);
            }
        }

        double nanosPerDelivery(double seconds) throws IOException {
            double cpuBefore = Usage.cpuSeconds(broker.pids());
            long endNanos = System.nanoTime() + (long) (seconds * 1e9);
            long deliveries = 0;
            do {
                for (int i = 0; i < BURST; i++) {
                    publisher.publish(name + "/" + i % GROUPS, PAYLOADS.get(i % GROUPS), false);
                }
                publisher.awaitAcknowledgements(0);
                for (int i = 0; i < SUBSCRIBERS; i++) {
                    deliveries += receiveBurst(i);
                }
            } while (System.nanoTime() < endNanos);
            return 1e9 * (Usage.cpuSeconds(broker.pids()) - cpuBefore) / deliveries;
        }

        void close() throws IOException {
            publisher.close();
            for (SocketClient subscriber : subscribers) {
                subscriber.close();
            }
        }

        private int receiveBurst(int subscriber) throws IOException {
            int count = 0;
            for (int i = 0; i < BURST; i++) {
                if (wants(subscriber, i % GROUPS)) {
                    ByteBuffer payload = subscribers.get(subscriber).receive();
                    byte[] expected = PAYLOADS.get(i % GROUPS);
                    if (!payload.slice(payload.position(), expected.length).equals(ByteBuffer.wrap(expected))) {
                        throw new RunFailure(name + "-" + subscriber + " got a message out of turn");
                    }
                    count++;
                }
            }
            return count;
        }

        private boolean wants(int subscriber, int group) {
            return Math.floorMod(group - subscriber, GROUPS) < wanted;
        }

        private IntStream groupsOf(int subscriber) {
            return IntStream.range(0, GROUPS).filter(group -> wants(subscriber, group));
        }

        private List<String> plainFilters(int subscriber) {
            return wanted == GROUPS
                    ? List.of(name + "/#")
                    : groupsOf(subscriber).mapToObj(group -> name + "/" + group).toList();
        }

        private String withExpression(int subscriber) {
            String groups = groupsOf(subscriber).mapToObj(Integer::toString).collect(Collectors.joining(","));
            String where = String.format(
                    Locale.ROOT,
                    "json.price > %d and json.region = eu and json.group in (%s)",
                    subscriber % GROUPS,
                    groups);
            return "$with/where=" + URLEncoder.encode(where, UTF_8) + "/" + name + "/#";
        }
    }
}
