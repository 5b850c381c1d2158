package io.skipcast.examples.demo;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A match, whose score is one Kafka key and one MQTT topic.
 *
 * @param fansBefore its subscribers at first
 * @param fansAfter its subscribers once the crowd has turned to the final
 * @param updates the number of its last update, counted before that goes to Kafka
 */
record Match(String key, int fansBefore, int fansAfter, AtomicInteger updates) {
    Match(String key, int fansBefore, int fansAfter) {
        this(key, fansBefore, fansAfter, new AtomicInteger());
    }

    /**
     * The final comes first. With the {@link Stage}'s costs the threshold is 42% on three brokers and 14% on two. The final
     * goes from 30% to 62%, and the others end below 12%, so no topic comes to rest where the guard would decide.
     */
    static List<Match> programme() {
        return List.of(
                new Match("final", 108, 222),
                new Match("derby", 84, 40),
                new Match("cup", 60, 34),
                new Match("league", 44, 26),
                new Match("friendly", 30, 18),
                new Match("youth", 20, 11),
                new Match("veterans", 10, 6),
                new Match("village", 4, 3));
    }

    String topic() {
        return "scores/" + key;
    }
}
