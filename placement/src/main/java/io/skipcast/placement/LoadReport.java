package io.skipcast.placement;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * What one broker tells the planner. A client counts once, under the one topic that it is placed by.
 *
 * @param subscribers all of the broker's subscribers, whether or not their topic is listed
 * @param pinned how many of them cannot be moved
 */
public record LoadReport(String broker, int subscribers, int pinned, List<TopicLoad> topics) {
    /** How many topics {@link #summarise} lists beyond those that the plan names. */
    public static final int LARGEST_TOPICS = 256;

    public static final int MAX_TOPICS = Plan.MAX_TOPICS + LARGEST_TOPICS;

    private static final int FORMAT = 1;
    private static final Comparator<TopicLoad> SMALLEST_FIRST =
            Comparator.comparingInt(TopicLoad::subscribers).thenComparing(TopicLoad::topic, Comparator.reverseOrder());

    public LoadReport {
        Checks.name("broker", broker);
        Checks.that(pinned >= 0 && pinned <= subscribers, "%d of %d subscribers cannot be pinned", pinned, subscribers);
        Checks.that(topics.size() <= MAX_TOPICS, "a report lists at most %d topics, not %d", MAX_TOPICS, topics.size());
        topics = List.copyOf(topics);
        topics.forEach(load -> Checks.name("topic", load.topic()));
        Checks.distinct("topic", topics.stream().map(TopicLoad::topic));
    }

    /**
     * Reports on any number of topics in one pass and bounded memory. It lists the largest, and all that the current
     * plan names, so that a topic spread thinly over many brokers is still counted in full. A topic whose name is over
     * 1,024 characters counts in the totals only.
     *
     * @param unplaced subscribers that name no topic, and so stay where they are
     */
    public static LoadReport summarise(String broker, int unplaced, Iterable<TopicLoad> topics, Plan current) {
        int subscribers = unplaced;
        int pinned = unplaced;
        List<TopicLoad> listed = new ArrayList<>();
        PriorityQueue<TopicLoad> largest = new PriorityQueue<>(SMALLEST_FIRST);
        for (TopicLoad load : topics) {
            subscribers += load.subscribers();
            pinned += load.pinned();
            if (current.names(load.topic())) {
                listed.add(load);
            } else if (load.subscribers() > 0 && load.topic().length() <= Checks.MAX_NAME_CHARS) {
                keepIfLarge(load, largest);
            }
        }
        listed.addAll(largest);
        listed.sort(SMALLEST_FIRST.reversed());
        return new LoadReport(broker, subscribers, pinned, listed);
    }

    private static void keepIfLarge(TopicLoad load, PriorityQueue<TopicLoad> largest) {
        if (largest.size() < LARGEST_TOPICS) {
            largest.add(load);
        } else if (SMALLEST_FIRST.compare(load, largest.element()) > 0) {
            largest.remove();
            largest.add(load);
        }
    }

    public byte[] encode() {
        WireWriter out = new WireWriter()
                .writeVarLong(FORMAT)
                .writeString(broker)
                .writeVarLong(subscribers)
                .writeVarLong(pinned);
        out.writeList(
                topics,
                load -> out.writeString(load.topic())
                        .writeVarLong(load.subscribers())
                        .writeVarLong(load.pinned()));
        return out.toByteArray();
    }

    /** @throws IllegalArgumentException unless {@link #encode} could have written these bytes */
    public static LoadReport decode(byte[] bytes) {
        WireReader in = Fields.open(bytes, FORMAT);
        LoadReport report = new LoadReport(
                Fields.readName(in),
                Fields.readCount(in),
                Fields.readCount(in),
                in.readList(
                        MAX_TOPICS,
                        () -> new TopicLoad(Fields.readName(in), Fields.readCount(in), Fields.readCount(in))));
        in.expectEnd();
        return report;
    }
}
