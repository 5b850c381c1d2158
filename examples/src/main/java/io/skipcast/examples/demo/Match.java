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
record Match(String key, String home, String away, int fansBefore, int fansAfter, AtomicInteger updates) {
    Match(String key, String home, String away, int fansBefore, int fansAfter) {
        this(key, home, away, fansBefore, fansAfter, new AtomicInteger());
    }

    /**
     * The final comes first. With the {@link Stage}'s costs the threshold is 42% on three brokers and 14% on two. The final
     * goes from 30% to 62%, and the others end below 12%, so no topic comes to rest where the guard would decide.
     */
    static List<Match> programme() {
        return List.of(
                new Match("final", "Harbour City", "Northgate", 108, 222),
                new Match("derby", "Eastbank", "Westbank", 84, 40),
                new Match("cup", "Millbrook", "Ironbridge", 60, 34),
                new Match("league", "Redcliff", "Lakeside", 44, 26),
                new Match("friendly", "Old Town", "Seaview", 30, 18),
                new Match("youth", "Foxes", "Otters", 20, 11),
                new Match("veterans", "Oakfield", "Stonehill", 10, 6),
                new Match("village", "Upper Mead", "Nether Mead", 4, 3));
    }

    String topic() {
        return "scores/" + key;
    }
}
