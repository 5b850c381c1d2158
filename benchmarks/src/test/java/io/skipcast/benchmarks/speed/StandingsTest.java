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
        add("pairs-qos0", Product.SKIPCAST, 110);
        add("pairs-qos0", Product.NATS, 100);

        assertThat(table())
                .contains("| 4,000 (3,000–9,000) | 2,000 (1,900–2,100) | 2.00× | ≥ 2× NATS | yes |")
                .contains("| 110 | 100 | 1.10× | ≥ 1.2× NATS | no |");
    }

    @Test
    void lessIsBetterForLatencyAndMemory() {
        add("latency", Product.SKIPCAST, 30);
        add("latency", Product.NATS, 20);
        add("memory", Product.SKIPCAST, 4.5);

        assertThat(table()).contains("| 1.50× | ≤ 1× NATS | no |").contains("| ≤ 5 KB | yes |");
    }

    @Test
    void withoutTheRivalThereIsNoVerdict() {
        add("fanin", Product.SKIPCAST, 500);

        assertThat(table()).contains("| 500 | | ≥ 6× HiveMQ CE | |");
        assertThat(standings.chart()).contains("Fan-in, QoS 1", ">500<");
    }

    private String table() {
        return standings.table().replaceAll(" +", " ");
    }

    private void add(String key, Product product, double... values) {
        Contest contest = Contest.ALL.stream()
                .filter(row -> row.key().equals(key))
                .findFirst()
                .orElseThrow();
        DoubleStream.of(values).forEach(value -> standings.add(contest, product, value));
    }
}
