package io.skipcast.examples.demo;

import static io.skipcast.examples.demo.Screen.format;

import io.skipcast.broker.TopicPlacement;
import io.skipcast.broker.TopicPlacement.Mode;
import io.skipcast.examples.demo.Crowd.Fan;
import io.skipcast.examples.demo.Ledger.Totals;
import io.skipcast.examples.demo.Screen.Ink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What happens in the demo. Each act waits for the one before it to take effect, so a slow machine only delays it. */
final class Story {
    /** An endless demo tells its story as one of this length would. */
    private static final Duration USUAL_LENGTH = Duration.ofSeconds(60);
    /** A delivery that takes longer counts as lost, and the story does not wait longer for placement. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    private static final int WAVES = 6;

    private final Screen screen;
    private final Pace pace;
    private final @Nullable Duration length;
    private final List<Match> matches = Match.programme();
    private final Match finalMatch = matches.get(0);
    private long kickOffNanos;

    /** @param length how long the scores flow, or null for as long as the user lets them */
    Story(Screen screen, Pace pace, @Nullable Duration length) {
        this.screen = screen;
        this.pace = pace;
        this.length = length;
    }

    /** True if there was traffic and none of it was lost. It leaves nothing behind, however it ends. */
    boolean tell() {
        screen.print(screen.paint(Ink.BOLD, "Skipcast demo")
                + ": live scores from Kafka to MQTT and a web page. Ctrl-C ends it.");
        Totals totals;
        try (Stage stage = new Stage();
                Crowd crowd = new Crowd(stage)) {
            build(stage);
            gather(stage, crowd);
            play(stage, crowd);
            screen.tell("Full time. Counting what arrived, and cleaning up");
            crowd.dismiss(crowd.fans(), new Pace(), GRACE);
            totals = crowd.totals();
        } catch (Pace.Stopped e) {
            screen.tell("Stopped before the first score");
            return false;
        }
        boolean whole = totals.lost() == 0 && totals.delivered() > 0;
        String counts = format(
                "%,d delivered, %,d lost, %,d repeated, %,d reordered",
                totals.delivered(), totals.lost(), totals.repeated(), totals.reordered());
        screen.print("\nMeasured at the subscribers: " + screen.paint(whole ? Ink.GREEN : Ink.RED, counts));
        return whole;
    }

    private void build(Stage stage) {
        screen.tell("Starting Kafka on %s", stage.kafkaAddress());
        stage.startKafka();
        pace.pause(Duration.ZERO);
        screen.tell("Starting brokers %s", String.join(", ", Stage.BROKERS));
        stage.startBrokers(pace);
        screen.tell("They elected %s. MQTT: %s", leader(stage), String.join(" ", stage.mqttAddresses()));
        screen.tell("Admin console: %s", screen.paint(Ink.BOLD, stage.startConsole() + "/"));
        screen.tell("Live scoreboard: %s", screen.paint(Ink.BOLD, stage.startScoreboard()));
    }

    private void gather(Stage stage, Crowd crowd) {
        List<Match> wishes = new ArrayList<>();
        matches.forEach(match -> wishes.addAll(Collections.nCopies(match.fansBefore(), match)));
        Collections.shuffle(wishes);
        screen.tell("Connecting %d SDK subscribers to %d topics, at QoS 1", wishes.size(), matches.size());
        crowd.admit(wishes);
        screen.tell(
                "Placing them, at pinned costs: %s a hop, %s a subscriber", Stage.HOP_LATENCY, Stage.SUBSCRIBER_COST);
        pace.await(GRACE, () -> isSettled(stage, crowd));
    }

    private void play(Stage stage, Crowd crowd) {
        try (ScoreFeed feed = new ScoreFeed(stage.kafkaAddress(), matches)) {
            pace.require(
                    "the first scores",
                    () -> matches.stream().noneMatch(match -> crowd.score(match).isEmpty()));
            screen.tell("Kick-off. A topic below the threshold is kept on few brokers");
            kickOffNanos = System.nanoTime();
            try (Board board = new Board(screen, stage, crowd, matches)) {
                turnToTheFinal(stage, crowd);
                goThroughATunnel(stage, crowd);
                stopTheLeader(stage, crowd);
                pace.pause(length == null ? Duration.ofNanos(Long.MAX_VALUE) : until(1));
            } catch (Pace.Stopped e) {
                screen.tell("Stopped");
            }
        }
    }

    private void turnToTheFinal(Stage stage, Crowd crowd) {
        pace.pause(until(0.15));
        screen.tell("Fans turn from the other matches to %s", finalMatch.topic());
        int movesBefore = crowd.moves();
        List<Fan> leavers = new ArrayList<>();
        for (Match match : matches.subList(1, matches.size())) {
            leavers.addAll(crowd.latest(match, match.fansBefore() - match.fansAfter()));
        }
        Collections.shuffle(leavers);
        for (int wave = 0; wave < WAVES; wave++) {
            pace.pause(until(0.15 + 0.1 * wave / WAVES));
            List<Fan> some = leavers.subList(wave * leavers.size() / WAVES, (wave + 1) * leavers.size() / WAVES);
            crowd.dismiss(some, pace, GRACE);
            crowd.admit(Collections.nCopies(some.size(), finalMatch));
        }
        pace.require(
                finalMatch.topic() + " to cross the threshold",
                () -> placeOfTheFinal(stage).mode() == Mode.DISTRIBUTED);
        TopicPlacement place = placeOfTheFinal(stage);
        highlight(format(
                "%s crossed the threshold (%.0f%% > %.0f%%), and is distributed",
                place.topic(), 100 * place.popularity(), 100 * place.threshold()));
        pace.await(GRACE, () -> isSettled(stage, crowd));
        screen.tell("%d subscribers moved while connected. The final: %s", crowd.moves() - movesBefore, seats(crowd));
    }

    /** The commuter's ledger joins the crowd's, so whatever it misses counts as lost. */
    private void goThroughATunnel(Stage stage, Crowd crowd) {
        pace.pause(until(0.35));
        String[] addresses = stage.mqttAddresses();
        Commuter commuter = new Commuter(finalMatch, crowd.newLedger());
        commuter.ride(addresses[0], pace);
        highlight("A fan on " + stage.nameAt(addresses[0]) + " is cut off. It has no session, only its last cursor");
        int cutAt = finalMatch.updates().get();
        pace.require("updates to miss", () -> finalMatch.updates().get() >= cutAt + 2 * ScoreFeed.UPDATES_PER_SECOND);
        int away = finalMatch.updates().get() - cutAt;
        commuter.ride(addresses[1], pace);
        Totals totals = commuter.totals();
        highlight(format(
                "It is back on %s, %d updates later, and has them from Kafka: %d missed, %d repeated",
                stage.nameAt(addresses[1]), away, totals.lost(), totals.repeated()));
    }

    private void stopTheLeader(Stage stage, Crowd crowd) {
        pace.pause(until(0.5));
        pace.require("a leader", stage::agreed);
        String leader = leader(stage);
        highlight("Stopping the leader, " + leader + ". It hands over its sessions and Kafka partitions");
        stage.stop(leader);
        pace.require("a new leader", stage::agreed);
        highlight("The new leader is " + leader(stage));
        pace.await(GRACE, () -> isSettled(stage, crowd));
        screen.tell(
                "On two brokers the threshold is %.0f%%. The final: %s",
                100 * placeOfTheFinal(stage).threshold(), seats(crowd));
    }

    /** Whether the plan has counted every fan, and each sits on a broker that the plan names. */
    private boolean isSettled(Stage stage, Crowd crowd) {
        return matches.stream().allMatch(match -> {
            TopicPlacement place = stage.witness().placement(match.topic());
            Map<String, Long> seats = crowd.seats(match);
            long fans =
                    crowd.fans().stream().filter(fan -> fan.match() == match).count();
            return place.subscribers() == fans
                    && seats.values().stream().mapToLong(Long::longValue).sum() == fans
                    && seats.size() == place.brokers().size()
                    && seats.keySet().containsAll(place.brokers());
        });
    }

    /** The time left until this share of the story has passed. */
    private Duration until(double share) {
        long lengthNanos = (length == null ? USUAL_LENGTH : length).toNanos();
        return Duration.ofNanos(kickOffNanos + (long) (share * lengthNanos) - System.nanoTime());
    }

    private void highlight(String event) {
        screen.tell("%s", screen.paint(Ink.YELLOW, event));
    }

    private TopicPlacement placeOfTheFinal(Stage stage) {
        return stage.witness().placement(finalMatch.topic());
    }

    private String seats(Crowd crowd) {
        return new TreeMap<>(crowd.seats(finalMatch))
                .entrySet().stream()
                        .map(seat -> seat.getValue() + " on " + seat.getKey())
                        .collect(Collectors.joining(", "));
    }

    private static String leader(Stage stage) {
        return String.valueOf(stage.witness().cluster().leader());
    }
}
