package io.skipcast.node.sim;

import java.util.List;

/** The things that go wrong, or are done on purpose, to a simulated cluster. Each undoes itself in time. */
final class Faults {
    private final World world;
    private final Scheduler scheduler;
    private long healedAtMillis;
    private boolean damaged;

    Faults(World world) {
        this.world = world;
        this.scheduler = world.scheduler;
        world.onRefusal = broker -> scheduler.after(lasting(100 + scheduler.delay(3_000)), () -> {
            if (broker.machine.life == broker) {
                world.start(broker.machine);
            }
        });
    }

    /** Joins, drains and link resets: what the cluster must ride out without a single repeat. */
    void injectGentle() {
        switch (scheduler.random.nextInt(4)) {
            case 0 -> join();
            case 1 -> replace();
            default -> resetLinks();
        }
    }

    /** Anything, maybe on top of a fault that is still in force. */
    void injectAny() {
        switch (scheduler.random.nextInt(15)) {
            case 0, 1 -> crash(scheduler.pick(world.machines));
            case 2 -> freeze();
            case 3 -> partition();
            case 4 -> blockLinks();
            case 5 -> world.machines.forEach(this::crash);
            case 6 -> fillDisk();
            case 7 -> hangDisk();
            case 8, 9, 10 -> damageDisk();
            default -> injectGentle();
        }
    }

    /** Holds up one direction of one link for a moment, so that protocol messages on other links overtake it. */
    void flicker() {
        world.links.cut(scheduler.pick(world.machines), scheduler.pick(world.machines), lasting(100));
    }

    void awaitHealing() {
        world.await("every fault to end", () -> scheduler.millis() > healedAtMillis);
        world.await(
                "every broker to be back", () -> world.lives().size() == world.machines.size() && world.converged());
    }

    private void crash(Machine machine) {
        SimulatedBroker life = machine.life();
        if (life != null) {
            world.log("FAULT: kill " + machine);
            life.kill();
            scheduler.after(lasting(scheduler.delay(8_000)), () -> {
                if (machine.life == life) {
                    world.start(machine);
                }
            });
        }
    }

    private void fillDisk() {
        Machine machine = scheduler.pick(world.machines);
        double millis = lasting(scheduler.delay(14_000));
        world.log("FAULT: fill the disk of " + machine + " for " + millis);
        world.mayRefuse = true;
        machine.disk.full = true;
        scheduler.after(millis, () -> machine.disk.full = false);
    }

    private void hangDisk() {
        Machine machine = scheduler.pick(world.machines);
        double millis = lasting(scheduler.delay(14_000));
        world.log("FAULT: hang the disk of " + machine + " for " + millis);
        machine.disk.hungUntilMillis = scheduler.millis() + (long) millis;
    }

    /** Two copies promise to outlast the loss of one, so a run destroys data on one disk at most, while all is well. */
    private void damageDisk() {
        if (damaged) {
            return;
        }
        damaged = true;
        awaitHealing();
        world.replicate();
        Machine machine = scheduler.pick(world.machines);
        SimulatedBroker life = machine.life();
        int kind = scheduler.random.nextInt(4);
        world.log("FAULT: "
                + List.of("flip a bit on ", "wipe ", "cut the power of ", "fail the fsync of ")
                        .get(kind) + machine);
        if (kind == 0) {
            machine.disk.flipBit(scheduler.pick(machine.disk.names("")), scheduler.random);
            return;
        }
        machine.disk.failsToForce = kind == 3;
        if (kind == 3 && !scheduler.runUntil(() -> !life.alive, 5_000)) {
            machine.disk.failsToForce = false;
            return;
        }
        life.kill();
        machine.disk.failsToForce = false;
        if (kind == 1) {
            machine.disk.wipe();
        } else {
            machine.disk.losePower(scheduler.random);
        }
        scheduler.runFor(scheduler.delay(4_000));
        if (machine.life == life) {
            world.start(machine);
        }
        awaitHealing();
    }

    private void freeze() {
        SimulatedBroker life = scheduler.pick(world.machines).life();
        if (life != null && !life.frozen) {
            double millis = lasting(scheduler.random.nextInt(9_000));
            world.log("FAULT: freeze " + life.machine + " for " + millis);
            life.freeze(millis);
        }
    }

    private void partition() {
        if (world.machines.stream().allMatch(machine -> machine.side == 0)) {
            List<Machine> side = world.machines.stream()
                    .filter(machine -> scheduler.chance(0.4))
                    .toList();
            double millis = lasting(scheduler.random.nextInt(13_000));
            world.partitionResets = scheduler.chance(0.5);
            world.log("FAULT: cut off " + side + " for " + millis + (world.partitionResets ? ", with resets" : ""));
            world.partition(side, millis);
        }
    }

    private void blockLinks() {
        Machine from = scheduler.pick(world.machines);
        List<Machine> to = scheduler.chance(0.5) ? world.machines : List.of(scheduler.pick(world.machines));
        double millis = lasting(scheduler.random.nextInt(10_000));
        world.log("FAULT: block the links from " + from + " to " + to + " for " + millis);
        to.forEach(other -> world.links.cut(from, other, millis));
    }

    private void resetLinks() {
        world.log("FAULT: reset links");
        for (int resets = 2 * world.machines.size(); resets > 0; resets--) {
            world.links.cut(
                    scheduler.pick(world.machines), scheduler.pick(world.machines), lasting(scheduler.delay(700)));
        }
    }

    private void join() {
        awaitHealing();
        world.grow(1 + scheduler.random.nextInt(2));
    }

    /** Drains a broker, and starts another with an empty disk in its place. */
    private void replace() {
        awaitHealing();
        Machine machine = scheduler.pick(world.machines);
        SimulatedBroker life = machine.life();
        world.log("FAULT: replace " + machine);
        life.drain();
        world.await(machine + " to drain", () -> !life.alive);
        // A broker that found itself the last member has handed nothing over, and its disk is needed.
        if (life.leftCleanly) {
            world.converge();
            machine.disk.wipe();
        }
        world.start(machine);
        world.converge();
    }

    private double lasting(double millis) {
        healedAtMillis = Math.max(healedAtMillis, scheduler.millis() + (long) millis + 1);
        return millis;
    }
}
