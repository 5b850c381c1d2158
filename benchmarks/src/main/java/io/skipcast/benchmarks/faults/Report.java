package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.faults.Nemesis.Effect;
import io.skipcast.benchmarks.process.Markdown;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The findings of a fault test. */
final class Report {
    private final Map<Fault, List<List<Effect>>> effects = new EnumMap<>(Fault.class);
    private final List<String> failures = new ArrayList<>();
    private final Markdown messages =
            new Markdown("QoS", "Acknowledged", "Deliveries", "Lost", "Repeated", "Reordered");
    private final String conditions;
    private String sessions = "";

    Report(String conditions) {
        this.conditions = conditions;
    }

    void add(Fault fault, List<Effect> blows) {
        effects.computeIfAbsent(fault, key -> new ArrayList<>()).add(blows);
    }

    void fail(String reason) {
        failures.add(reason);
    }

    void account(Clients clients) {
        for (int qos = 1; qos <= 2; qos++) {
            DeliveryLedger.Totals totals = clients.ledger().totals(qos);
            messages.row(
                    qos,
                    totals.acknowledged(),
                    totals.delivered(),
                    totals.lost(),
                    totals.repeated(),
                    totals.reordered());
            if (!totals.isClean()) {
                fail("QoS " + qos + " was not kept");
            }
        }
        sessions = "Reconnects: %d. Sessions lost: %d. Publishes refused: %d, never answered: %d."
                .formatted(clients.reconnects(), clients.sessionsLost(), clients.refused(), clients.unanswered());
        sessions += "\n" + clients.backlog();
        if (!clients.backlog().isWhole()) {
            fail("the backlog did not come back whole");
        }
        if (clients.sessionsLost() > 0) {
            fail("sessions were lost");
        }
        if (clients.unanswered() > 0) {
            fail("publishes were never answered");
        }
    }

    int faults() {
        return effects.values().stream().mapToInt(List::size).sum();
    }

    boolean passed() {
        return failures.isEmpty();
    }

    @Override
    public String toString() {
        Markdown times = new Markdown("Fault", "Times", "Stall, s", "Stall on the return, s", "New leader, s");
        effects.forEach((fault, applied) -> {
            List<Effect> blows = applied.stream().flatMap(List::stream).toList();
            times.row(
                    fault,
                    applied.size(),
                    summary(blows.stream().map(Effect::stall)),
                    summary(blows.stream().map(Effect::healingStall).filter(stall -> !stall.isZero())),
                    summary(blows.stream().flatMap(blow -> blow.newLeader().stream())));
        });
        String verdict = passed() ? "PASSED" : "FAILED (" + String.join("; ", failures) + ")";
        return conditions + "\n\n" + times + "\nTimes are the longest, with the median in brackets.\n\n" + messages
                + "\n" + sessions + "\n" + verdict + " after " + faults() + " faults.";
    }

    private static String summary(Stream<Duration> times) {
        double[] seconds =
                times.mapToDouble(time -> time.toMillis() / 1e3).sorted().toArray();
        return seconds.length == 0
                ? ""
                : String.format(Locale.ROOT, "%.2f (%.2f)", seconds[seconds.length - 1], seconds[seconds.length / 2]);
    }
}
