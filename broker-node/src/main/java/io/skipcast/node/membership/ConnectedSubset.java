package io.skipcast.node.membership;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses brokers that can all reach one another, when some links are down. */
final class ConnectedSubset {
    private ConnectedSubset() {}

    /**
     * Drops the veteran with the most broken links, the youngest among equals, until none is broken. Then adds each
     * newcomer that reaches all the rest, so that a newcomer never displaces anybody. The order is kept.
     */
    static List<Long> choose(List<Long> veterans, List<Long> newcomers, Map<Long, Set<Long>> hears) {
        List<Long> chosen = new ArrayList<>(veterans);
        while (true) {
            int worst = -1;
            long most = 1;
            for (int i = 0; i < chosen.size(); i++) {
                long broken = brokenLinks(chosen.get(i), chosen, hears);
                if (broken >= most) {
                    most = broken;
                    worst = i;
                }
            }
            if (worst < 0) {
                break;
            }
            chosen.remove(worst);
        }
        for (long newcomer : newcomers) {
            if (brokenLinks(newcomer, chosen, hears) == 0) {
                chosen.add(newcomer);
            }
        }
        return chosen;
    }

    private static long brokenLinks(long id, List<Long> others, Map<Long, Set<Long>> hears) {
        return others.stream()
                .filter(other -> other != id)
                .filter(other -> !hears.getOrDefault(id, Set.of()).contains(other)
                        || !hears.getOrDefault(other, Set.of()).contains(id))
                .count();
    }
}
