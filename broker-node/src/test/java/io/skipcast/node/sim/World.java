package io.skipcast.node.sim;

import io.skipcast.node.NodeOptions;
import io.skipcast.node.NodeStatus;
import io.skipcast.node.coordinator.PlacementOptions;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.queue.UserLimits;
import io.skipcast.node.retained.RetainedOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.session.SessionOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.storage.StorageOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A simulated cluster: the production {@link Node}s, with seeded time, links, disks and membership around them. */
public final class World {
    private static final double CONVERGENCE_MILLIS = 90_000;

    public final Scheduler scheduler;
    public final SimulatedLinks links = new SimulatedLinks(this);
    public final List<Machine> machines = new ArrayList<>();
    public NodeOptions options = new NodeOptions(
            ClusterOptions.DEFAULTS,
            RoutingOptions.DEFAULTS,
            SessionOptions.DEFAULTS,
            storage(Long.MAX_VALUE / 2, 64 << 10, 20_000, StorageOptions.LOAD_STEP),
            RetainedOptions.DEFAULTS,
            PlacementOptions.DEFAULTS,
            UserLimits.NONE);
    final List<ModelHistory> histories = new ArrayList<>();
    OfflineRights rights = OfflineRights.ALL;
    Consumer<SimulatedBroker> onRefusal = broker -> {};
    int congestions;

    /** Whether a disk has been full. A refused message may have reached some subscribers, and may be sent again. */
    boolean mayRefuse;

    public double maxDelayMillis = 2;
    public long clientQueueBytes = 16 << 20;
    public List<QueueBudget.Rule> overflowRules = List.of();
    final SimulatedHazelcast hazelcast = new SimulatedHazelcast(this);
    Sabotage sabotage = Sabotage.NONE;
    boolean partitionResets;
    Consumer<String> transcript = line -> {};
    /** Whether any broker has ended or been evicted without handing over. From then on a QoS 1 message may come twice. */
    boolean crashed;

    private final Map<Long, SimulatedBroker> alive = new LinkedHashMap<>();
    private final List<SimulatedBroker> everyLife = new ArrayList<>();
    private final Map<Long, String> leaders = new HashMap<>();
    private final Map<SimulatedBroker, Long> firstServed = new HashMap<>();
    private NodeStatus latestServed;

    public World(long seed) {
        scheduler = new Scheduler(seed);
    }

    /** Starts brokers on new machines, and waits until they all serve. */
    public World grow(int count) {
        for (int i = 0; i < count; i++) {
            start(addMachine("b" + machines.size()));
            scheduler.runFor(scheduler.delay(300));
        }
        return converge();
    }

    public Machine addMachine(String name) {
        machines.add(new Machine(name));
        return machines.get(machines.size() - 1);
    }

    public SimulatedBroker start(Machine machine) {
        SimulatedBroker life = new SimulatedBroker(this, machine);
        log(machine + " starts as " + Long.toHexString(life.member.id()));
        machine.life = life;
        alive.put(life.member.id(), life);
        everyLife.add(life);
        hazelcast.join(life);
        return life;
    }

    /** The running brokers, oldest first. */
    public Collection<SimulatedBroker> lives() {
        return alive.values();
    }

    /** The broker that runs on the machine with this index. */
    public SimulatedBroker broker(int machine) {
        return machines.get(machine).life();
    }

    /** Cuts these machines off from the rest, Hazelcast and all, for a while. */
    public void partition(List<Machine> side, double millis) {
        side.forEach(machine -> machine.side = 1);
        scheduler.after(millis, () -> side.forEach(machine -> machine.side = 0));
    }

    /** Whether every running broker serves in one view of them all, under one leader. */
    public boolean converged() {
        return !alive.isEmpty()
                && alive.values().stream()
                        .allMatch(life -> life.ready()
                                && life.status.members().size() == alive.size()
                                && life.status.members().stream().allMatch(member -> alive.containsKey(member.id()))
                                && life.status.leader() != null);
    }

    static StorageOptions storage(long limitBytes, long segmentBytes, long absentWaitMillis, int loadStep) {
        return new StorageOptions(limitBytes, "limits.disk", segmentBytes, 1_000, 1, absentWaitMillis, loadStep);
    }

    /** Waits until every shard has its second copy. */
    World replicate() {
        return await(
                "every shard to have a standby",
                () -> converged()
                        && alive.values().stream()
                                .allMatch(
                                        life -> life.node.status().replicated().size() == alive.size()));
    }

    long total(Drop drop) {
        return everyLife.stream().mapToLong(life -> life.stats.get(drop)).sum();
    }

    public World converge() {
        return await("the cluster to converge", this::converged);
    }

    public World await(String what, BooleanSupplier condition) {
        if (!scheduler.runUntil(condition, CONVERGENCE_MILLIS)) {
            throw new AssertionError("Gave up waiting for " + what + ": "
                    + alive.values().stream()
                            .map(life -> life.machine + " " + life.status.state() + " "
                                    + life.node.status().waitingFor())
                            .toList());
        }
        return this;
    }

    /** A counter, summed over every broker that has ever run. */
    public long total(Count count) {
        return everyLife.stream().mapToLong(life -> life.stats.get(count)).sum();
    }

    SimulatedBroker life(long id) {
        return alive.get(id);
    }

    void log(String line) {
        transcript.accept(line);
    }

    void died(SimulatedBroker life) {
        alive.remove(life.member.id());
        crashed |= !life.leftCleanly;
    }

    void reported(SimulatedBroker life, NodeStatus status) {
        if (options.cluster().continueOnSplit() || status.state() != NodeStatus.State.READY) {
            return;
        }
        firstServed.putIfAbsent(life, status.view());
        checkMayServe(life);
        if (latestServed == null || status.view() > latestServed.view()) {
            crashed |= latestServed != null
                    && alive.values().stream()
                            .anyMatch(other -> !other.draining
                                    && latestServed.members().contains(other.member)
                                    && !status.members().contains(other.member));
            latestServed = status;
            alive.values().stream()
                    .filter(other -> other.node.status().state() == NodeStatus.State.READY)
                    .forEach(this::checkMayServe);
        }
        if (status.leader() != null
                && !leaders.computeIfAbsent(status.view(), view -> status.leader())
                        .equals(status.leader())) {
            throw new AssertionError("View " + status.view() + " has two leaders");
        }
    }

    /** At most one side serves: a broker that a later view has left out acknowledges nothing. */
    void checkMayServe(SimulatedBroker life) {
        boolean superseded =
                latestServed != null && latestServed.view() > firstServed.getOrDefault(life, Long.MAX_VALUE);
        if (superseded && !latestServed.members().contains(life.member)) {
            throw new AssertionError(
                    life.machine + " serves, though view " + latestServed.view() + " has gone on without it");
        }
    }
}
