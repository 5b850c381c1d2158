package io.skipcast.placement;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The load reports, added up. Arrays are indexed by broker, in name order. */
final class Census {
    /** A topic that the last plan names keeps its place until another is this much larger. */
    private static final double INCUMBENT_ADVANTAGE = 1.1;

    record TopicCount(String topic, long subscribers, long[] held, long[] pinned) {}

    final List<String> brokers;
    /** The topics that the plan will name, largest first. */
    final List<TopicCount> named;

    final long[] pinned;
    /** The movable subscribers of all other topics. */
    final long[] unnamed;

    final long subscribers;

    Census(Collection<LoadReport> reports, Plan last) {
        Checks.distinct("broker", reports.stream().map(LoadReport::broker));
        List<LoadReport> sorted = reports.stream()
                .sorted(Comparator.comparing(LoadReport::broker))
                .toList();
        brokers = sorted.stream().map(LoadReport::broker).toList();
        named = largestTopics(sorted, last);
        pinned = new long[brokers.size()];
        unnamed = new long[brokers.size()];
        Map<String, TopicCount> byName = new HashMap<>();
        named.forEach(count -> byName.put(count.topic(), count));
        long total = 0;
        for (int broker = 0; broker < sorted.size(); broker++) {
            total += add(broker, sorted.get(broker), byName);
        }
        subscribers = total;
    }

    private long add(int broker, LoadReport report, Map<String, TopicCount> byName) {
        long namedPinned = 0;
        long namedMovable = 0;
        for (TopicLoad load : report.topics()) {
            TopicCount count = byName.get(load.topic());
            if (count != null) {
                count.held()[broker] = load.subscribers();
                count.pinned()[broker] = load.pinned();
                namedPinned += load.pinned();
                namedMovable += load.subscribers() - load.pinned();
            }
        }
        // A busy broker's totals may lag its topics' counts.
        pinned[broker] = Math.max(report.pinned(), namedPinned);
        unnamed[broker] = Math.max(0, report.subscribers() - pinned[broker] - namedMovable);
        return pinned[broker] + namedMovable + unnamed[broker];
    }

    private static List<TopicCount> largestTopics(List<LoadReport> reports, Plan last) {
        Map<String, Long> sizes = new HashMap<>();
        for (LoadReport report : reports) {
            report.topics().forEach(load -> sizes.merge(load.topic(), (long) load.subscribers(), Long::sum));
        }
        Comparator<Map.Entry<String, Long>> byClaim = Comparator.comparingDouble(
                size -> -size.getValue() * (last.names(size.getKey()) ? INCUMBENT_ADVANTAGE : 1));
        return sizes.entrySet().stream()
                .filter(size -> size.getValue() > 0)
                .sorted(byClaim.thenComparing(Map.Entry::getKey))
                .limit(Plan.MAX_TOPICS)
                .map(size -> new TopicCount(
                        size.getKey(), size.getValue(), new long[reports.size()], new long[reports.size()]))
                .sorted(Comparator.comparingLong(TopicCount::subscribers)
                        .reversed()
                        .thenComparing(TopicCount::topic))
                .toList();
    }
}
