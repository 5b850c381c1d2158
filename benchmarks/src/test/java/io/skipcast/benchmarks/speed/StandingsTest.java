package io.skipcast.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class StandingsTest {
    private final Standings standings = new Standings();

    @Test
    void theRatioOfMediansIsJudgedAgainstTheTarget() {
        add("fanout-qos0", Product.SKIPCAST, 4_000, 9_000, 3_000);
        add("fanout-qos0", Product.NATS, 2_100, 1_900);
        add("pairs-qos0", Product.SKIPCAST, 130);
        add("pairs-qos0", Product.NATS, 100);

        assertThat(table())
                .contains("| 4,000 (3,000–9,000) | NATS 1.0 | 2,000 (1,900–2,100) | 2.00× | ≥ 3× | no |")
                .contains("| 130 | NATS 1.0 | 100 | 1.30× | ≥ 1.2× | yes |");
    }

    @Test
    void lessIsBetterForLatencyAndMemory() {
        add("latency", Product.SKIPCAST, 30);
        add("latency", Product.NATS, 20);
        add("memory", Product.SKIPCAST, 2.5);

        assertThat(table()).contains("| 1.50× | ≤ 1× | no |").contains("| ≤ 3 KB | yes |");
    }

    @Test
    void withoutTheRivalThereIsNoVerdict() {
        add("fanin", Product.SKIPCAST, 500);

        assertThat(table()).contains("| 500 | | | | ≥ 6× | |");
        assertThat(standings.chart()).contains("Fan-in, QoS 1", ">500<");
    }

    @Test
    void theFasterRivalCountsAndEachStatesWhatItStores() {
        add("durable", Product.SKIPCAST, 100);
        add("durable", Product.JETSTREAM, 20);
        add("durable", Product.RABBITMQ, 40);

        assertThat(table())
                .contains("| 100 | RabbitMQ 1.0 | 40 | 2.50× | ≥ 3× | no |")
                .contains("| JetStream 1.0 | 20 | 2 | 1s |");
    }

    @Test
    void aRowWithABaselineIsJudgedAgainstSkipcastItself() {
        add("tls", Product.SKIPCAST, 750);
        standings.addBaseline(contest("tls"), 1_000);

        assertThat(table()).contains("| 750 | plain | 1,000 | 0.75× | ≥ 0.7× | yes |");
        assertThat(standings.chart()).contains(">Itself, plain<", ">1000<");
    }

    private String table() {
        return (standings.targets() + "\n" + standings.stored()).replaceAll(" +", " ");
    }

    private void add(String key, Product product, double... values) {
        var runner = new Standings.Runner(product, product.title() + " 1.0", new Storage(2, "1s"));
        DoubleStream.of(values).forEach(value -> standings.add(contest(key), runner, value));
    }

    private static Contest contest(String key) {
        return Contest.ALL.stream()
                .filter(row -> row.key().equals(key))
                .findFirst()
                .orElseThrow();
    }
}
