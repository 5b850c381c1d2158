package io.skipcast.benchmarks.process;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A view in which every member is ready, and names the same members and the same leader. */
public record Agreement(long view, String leader, Set<String> members) {
    /** Waits until just these brokers form a cluster. */
    public static Agreement await(List<ServeProcess> brokers) {
        return await(brokers, brokers.size(), brokers.size());
    }

    /** Waits until some of these brokers, from {@code fewest} to {@code most} of them, form a cluster. */
    public static Agreement await(List<ServeProcess> brokers, int fewest, int most) {
        List<Agreement> found = new ArrayList<>();
        String count = fewest == most ? "" + most : fewest + " to " + most;
        Wait.until(count + " of " + brokers + " to be ready in one view, with a leader", () -> {
            Map<Agreement, Set<String>> holders = new HashMap<>();
            for (ServeProcess broker : brokers) {
                ask(broker)
                        .ifPresent(held -> holders.computeIfAbsent(held, key -> new HashSet<>())
                                .add(broker.name()));
            }
            holders.forEach((held, names) -> {
                if (names.equals(held.members) && names.size() >= fewest && names.size() <= most) {
                    found.add(held);
                }
            });
            return !found.isEmpty();
        });
        return found.get(0);
    }

    /** Waits until just these brokers form a cluster, and each says that everything has its second copy. */
    public static Agreement awaitReplicated(List<ServeProcess> brokers) {
        await(brokers);
        Wait.until("every broker to be replicated", () -> brokers.stream().allMatch(Agreement::seesAllReplicated));
        return await(brokers);
    }

    private static boolean seesAllReplicated(ServeProcess broker) {
        return broker.status()
                .filter(status ->
                        !status.path("brokers").findValuesAsText("replicated").contains("false"))
                .isPresent();
    }

    private static Optional<Agreement> ask(ServeProcess broker) {
        return broker.get("/health/ready").flatMap(ready -> broker.status()).flatMap(Agreement::parse);
    }

    private static Optional<Agreement> parse(JsonNode cluster) {
        Set<String> members = new TreeSet<>(cluster.path("brokers").findValuesAsText("name"));
        return Optional.ofNullable(cluster.path("leader").textValue())
                .filter(members::contains)
                .map(leader -> new Agreement(cluster.path("view").asLong(), leader, members));
    }
}
