package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.network.CuttableCluster;
import io.skipcast.benchmarks.network.Way;
import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.Wait;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Applies one fault at a time, and heals the cluster after it. */
final class Nemesis {
    private static final int SHORT_FAULT_MILLIS = 3_500;
    private static final int LINGER_MILLIS = 400;

    /** Longer than a broker bears a disk that fails its writes. */
    private static final Duration LONG_FULL_DISK = Duration.ofSeconds(13);

    /** A broker whose disk is mended at the last moment may still decide to stop. */
    private static final Duration LAST_RETRY = Duration.ofMillis(300);

    /**
     * What one blow did. A rolling restart strikes each broker in turn.
     *
     * @param stall the longest silence for a publisher on a surviving broker, until the survivors worked again
     * @param healingStall the same, while the victim came back
     * @param newLeader how long the survivors took to agree on one, if the leader was among the victims
     */
    record Effect(Duration stall, Duration healingStall, Optional<Duration> newLeader) {}

    private final CuttableCluster cluster;
    private final Disks disks;
    private final Clients clients;
    private final Timeline timeline;
    private final Random random;
    private final List<ServeProcess> brokers;
    private String leader;
    private long struckNanos;

    Nemesis(CuttableCluster cluster, Disks disks, Clients clients, Timeline timeline, Random random) {
        this.cluster = cluster;
        this.disks = disks;
        this.clients = clients;
        this.timeline = timeline;
        this.random = random;
        brokers = cluster.brokers();
        leader = Agreement.awaitReplicated(brokers).leader();
    }

    List<Effect> apply(Fault fault) {
        linger();
        ServeProcess victim = chooseVictim();
        Predicate<Way> outbound = way -> way.from().equals(victim.name());
        Predicate<Way> inbound = way -> way.to().equals(victim.name());
        Predicate<Way> both = outbound.or(inbound);
        return switch (fault) {
            case KILL -> List.of(kill(victim));
            case SHORT_FREEZE, LONG_FREEZE -> List.of(freeze(victim, fault == Fault.SHORT_FREEZE));
            case RESET -> List.of(reset(victim, both));
            case SHORT_CUT -> List.of(cutBriefly(victim, both));
            case CUT -> List.of(cut(victim, both));
            case CUT_LINK_PORT -> List.of(cut(victim, both.and(Way::linkPort)));
            case CUT_OUTBOUND -> List.of(cut(victim, outbound));
            case CUT_INBOUND -> List.of(cut(victim, inbound));
            case CUT_TO_ONE_PEER -> {
                String peer =
                        without(victim).get(random.nextInt(brokers.size() - 1)).name();
                timeline.note("only the way to " + peer + " is cut");
                yield List.of(cut(victim, outbound.and(way -> way.to().equals(peer))));
            }
            case SHORT_FULL_DISK -> List.of(spoilDisk(victim, "filling", disks::fill, shortTime()));
            case LONG_FULL_DISK -> List.of(spoilDisk(victim, "filling", disks::fill, LONG_FULL_DISK));
            case SHORT_HUNG_DISK -> List.of(spoilDisk(victim, "freezing", disks::hang, shortTime()));
            case LONG_HUNG_DISK -> List.of(spoilDisk(victim, "freezing", disks::hang, Wait.PATIENCE));
            case ROLLING_RESTART, ROLLING_REPLACE -> roll(fault == Fault.ROLLING_REPLACE);
            case KILL_ALL -> List.of(killAll());
        };
    }

    /** The leader half of the time, or more. */
    private ServeProcess chooseVictim() {
        ServeProcess any = brokers.get(random.nextInt(brokers.size()));
        return random.nextBoolean() ? any : named(Set.of(leader)).get(0);
    }

    private Effect kill(ServeProcess victim) {
        begin("kill -9 " + victim);
        victim.child().kill();
        cluster.awaitExit(victim);
        return outlast(Agreement.await(without(victim)), victim::start);
    }

    private Effect freeze(ServeProcess victim, boolean briefly) {
        begin("SIGSTOP " + victim);
        victim.child().signal("STOP");
        Runnable thaw = () -> victim.child().signal("CONT");
        return briefly ? rideOut(victim, thaw) : outlast(Agreement.await(without(victim)), thaw);
    }

    private Effect reset(ServeProcess victim, Predicate<Way> ways) {
        begin("resetting the connections of " + victim);
        cluster.reset(ways);
        return rideOut(victim, () -> cluster.reset(ways));
    }

    private Effect cutBriefly(ServeProcess victim, Predicate<Way> ways) {
        begin("cutting off " + victim);
        cluster.cut(ways);
        return rideOut(victim, cluster::heal);
    }

    /** The cluster may give up either end of a cut, so any majority will do. */
    private Effect cut(ServeProcess victim, Predicate<Way> ways) {
        begin("cutting off " + victim);
        cluster.cut(ways);
        return outlast(Agreement.await(brokers, brokers.size() / 2 + 1, brokers.size() - 1), cluster::heal);
    }

    /** The fault lasts until the victim is out of the cluster, or for {@code limit}. */
    private Effect spoilDisk(ServeProcess victim, String how, Function<ServeProcess, Runnable> spoil, Duration limit) {
        begin(how + " the disk of " + victim);
        Runnable mend = spoil.apply(victim);
        Runnable heal = () -> {
            mend.run();
            restartIfStopped(victim);
        };
        try {
            if (Wait.within(limit, () -> hasLeft(victim))) {
                return outlast(Agreement.await(without(victim)), heal);
            }
            if (limit.equals(Wait.PATIENCE)) {
                throw new RunFailure(victim + " stays in the cluster with a disk that does not work");
            }
            return healNow(victim, heal);
        } finally {
            mend.run();
        }
    }

    private boolean hasLeft(ServeProcess victim) {
        return without(victim)
                .get(0)
                .status()
                .filter(status ->
                        !status.path("brokers").findValuesAsText("name").contains(victim.name()))
                .isPresent();
    }

    private void restartIfStopped(ServeProcess victim) {
        Wait.hold(LAST_RETRY);
        Wait.until(victim + " to serve or to stop", () -> !victim.child().isAlive() || victim.isReady());
        if (!victim.child().isAlive()) {
            timeline.note(victim + " has stopped with status " + cluster.awaitExit(victim));
            victim.start();
        }
    }

    private List<Effect> roll(boolean emptied) {
        List<ServeProcess> order = new ArrayList<>(brokers);
        Collections.shuffle(order, random);
        List<Effect> effects = new ArrayList<>();
        for (ServeProcess victim : order) {
            begin("SIGTERM " + victim);
            victim.child().signal("TERM");
            Agreement survivors = Agreement.await(without(victim));
            effects.add(outlast(survivors, () -> restart(victim, emptied)));
        }
        return effects;
    }

    private void restart(ServeProcess drained, boolean emptied) {
        int status = cluster.awaitExit(drained);
        if (status != 0) {
            throw new RunFailure(drained + " ended its drain with status " + status);
        }
        if (emptied) {
            Scratch.delete(drained.dataDirectory());
        }
        drained.start();
    }

    /** With no survivor, the stall is the whole outage. */
    private Effect killAll() {
        begin("kill -9 of all");
        brokers.forEach(broker -> broker.child().kill());
        brokers.forEach(cluster::awaitExit);
        brokers.forEach(ServeProcess::start);
        Agreement.await(brokers);
        Duration newLeader = sinceStruck();
        return new Effect(awaitHealth(brokers), Duration.ZERO, Optional.of(newLeader));
    }

    private void begin(String blow) {
        timeline.note(blow + " (" + leader + " leads)");
        clients.takeLongestStall(List.of());
        struckNanos = System.nanoTime();
    }

    private Effect rideOut(ServeProcess victim, Runnable heal) {
        Wait.hold(shortTime());
        return healNow(victim, heal);
    }

    private Effect healNow(ServeProcess victim, Runnable heal) {
        timeline.note("healing");
        heal.run();
        return new Effect(awaitHealth(without(victim)), Duration.ZERO, Optional.empty());
    }

    /** Heals only once the survivors have shown that they serve without the victim. */
    private Effect outlast(Agreement agreement, Runnable heal) {
        Optional<Duration> newLeader =
                agreement.members().contains(leader) ? Optional.empty() : Optional.of(sinceStruck());
        timeline.note("the survivors agree: " + agreement);
        List<ServeProcess> survivors = named(agreement.members());
        clients.awaitProgressAt(addresses(survivors));
        linger();
        Duration stall = clients.takeLongestStall(addresses(survivors));
        timeline.note("healing");
        heal.run();
        return new Effect(stall, awaitHealth(survivors), newLeader);
    }

    /** A thawed broker believes in its old view for a moment, so the brokers are asked again after real progress. The next fault is only survivable once everything has two copies again. */
    private Duration awaitHealth(List<ServeProcess> witnesses) {
        Agreement.await(brokers);
        clients.awaitProgress();
        Agreement whole = Agreement.awaitReplicated(brokers);
        leader = whole.leader();
        timeline.note("healed: " + whole);
        return clients.takeLongestStall(addresses(witnesses));
    }

    private Duration shortTime() {
        return Duration.ofMillis(random.nextInt(SHORT_FAULT_MILLIS));
    }

    private void linger() {
        Wait.hold(Duration.ofMillis(random.nextInt(LINGER_MILLIS)));
    }

    private Duration sinceStruck() {
        return Duration.ofNanos(System.nanoTime() - struckNanos);
    }

    private List<ServeProcess> without(ServeProcess victim) {
        return brokers.stream().filter(broker -> broker != victim).toList();
    }

    private List<ServeProcess> named(Set<String> names) {
        return brokers.stream().filter(broker -> names.contains(broker.name())).toList();
    }

    static List<InetSocketAddress> addresses(List<ServeProcess> brokers) {
        return brokers.stream().map(ServeProcess::mqttAddress).toList();
    }
}
