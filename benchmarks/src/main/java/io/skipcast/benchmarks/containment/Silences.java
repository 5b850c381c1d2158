package io.skipcast.benchmarks.containment;

import io.skipcast.benchmarks.network.CuttableCluster;
import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Cuts a broker off inbound only, and freezes it, and times the publishers on the others that need it. */
final class Silences {
    private final CuttableCluster cluster;
    private final Seconds cuts = new Seconds();
    private final Seconds freezes = new Seconds();

    Silences(CuttableCluster cluster) {
        this.cluster = cluster;
    }

    void cutInbound(int round) throws IOException, InterruptedException {
        ServeProcess victim = victim(round);
        cuts.add(stall(victim, () -> cluster.cut(way -> way.to().equals(victim.name()))));
        cluster.heal();
    }

    void freeze(int round) throws IOException, InterruptedException {
        ServeProcess victim = victim(round);
        freezes.add(stall(victim, () -> victim.child().signal("STOP")));
        victim.child().signal("CONT");
    }

    @Override
    public String toString() {
        return new Markdown("A broker is", "Stall of the publishers that need it, s")
                        .row("Cut off inbound only", cuts)
                        .row("Frozen", freezes)
                + "\nThe brokers were joined by " + cluster.network() + ".\n";
    }

    private ServeProcess victim(int round) {
        return cluster.brokers().get(round % cluster.brokers().size());
    }

    private double stall(ServeProcess victim, Runnable fault) throws IOException, InterruptedException {
        Agreement.awaitReplicated(cluster.brokers());
        List<ServeProcess> others =
                cluster.brokers().stream().filter(broker -> broker != victim).toList();
        try (SocketClient subscriber = Probe.connect(victim)) {
            Probe.discarding(subscriber.subscribe("needed", 1));
            List<Probe> probes = new ArrayList<>();
            for (ServeProcess broker : others) {
                probes.add(Probe.publishing("the publisher on " + broker, broker, i -> "needed", false));
            }
            probes.forEach(Probe::awaitWarm);
            long startNanos = System.nanoTime();
            fault.run();
            Agreement.await(others);
            double longest = 0;
            for (Probe probe : probes) {
                probe.finish();
                longest = Math.max(longest, probe.longestSecondsSince(startNanos));
            }
            return longest;
        }
    }
}
