package io.skipcast.examples.demo;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.LoggerFactory;

/** Writes numbered score updates to Kafka, as an application that knows nothing of MQTT would. */
final class ScoreFeed implements AutoCloseable {
    static final int UPDATES_PER_SECOND = 4;

    private static final int UPDATES_PER_GOAL = 80;

    private final List<Match> matches;
    private final KafkaProducer<String, String> producer;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final SplittableRandom random = new SplittableRandom();
    private final int[][] goals;
    private int turn;
    private boolean closed;

    ScoreFeed(String kafkaAddress, List<Match> matches) {
        this.matches = matches;
        goals = new int[matches.size()][2];
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafkaAddress, "linger.ms", "0", "enable.metrics.push", "false"),
                new StringSerializer(),
                new StringSerializer());
        long periodMicros = 1_000_000 / (UPDATES_PER_SECOND * matches.size());
        clock.scheduleWithFixedDelay(this::updateNextMatch, 0, periodMicros, TimeUnit.MICROSECONDS);
    }

    /** Returns once Kafka has every update that was counted. */
    @Override
    public synchronized void close() {
        closed = true;
        clock.shutdown();
        producer.close(Duration.ofSeconds(30));
    }

    private synchronized void updateNextMatch() {
        if (closed) {
            return;
        }
        turn = (turn + 1) % matches.size();
        if (random.nextInt(UPDATES_PER_GOAL) == 0) {
            goals[turn][random.nextInt(2)]++;
        }
        Match match = matches.get(turn);
        JsonObject update = new JsonObject()
                .put("update", match.updates().incrementAndGet())
                .put("home", match.home())
                .put("away", match.away())
                .put("score", goals[turn][0] + "-" + goals[turn][1])
                .put("sentMillis", System.currentTimeMillis())
                .put("sentNanos", System.nanoTime());
        producer.send(new ProducerRecord<>(Stage.KAFKA_TOPIC, match.key(), update.encode()), (written, failure) -> {
            if (failure != null) {
                LoggerFactory.getLogger(ScoreFeed.class)
                        .error("Kafka refused an update, which will count as lost", failure);
            }
        });
    }
}
