package io.skipcast.node.sim;

import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.session.ClientInfo;
import io.skipcast.node.session.SessionOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.storage.StorageOptions;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** One seeded run: faults under a workload, then healing, then everything that was promised must have happened. */
final class Simulation {
    /** These seeds leave the brokers alone and work the Skip Graph: no cached routes, and no lingering keys. */
    static final int CHURN_EVERY = 8;

    private final long seed;
    private final World world;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    /** What a run did. Two runs of one seed are equal. */
    record Summary(
            int brokers,
            long views,
            int deliveries,
            long sessionsMoved,
            long sessionsAdopted,
            long resent,
            long refused,
            long congestions,
            long filesMended,
            long linkBytes) {}

    Simulation(long seed, Sabotage sabotage) {
        this.seed = seed;
        world = new World(seed);
        world.sabotage = sabotage;
    }

    /** The brokers' log, in virtual time. */
    String transcript() {
        return log.toString(StandardCharsets.UTF_8);
    }

    Summary run() {
        PrintStream console = System.err;
        PrintStream timed = new PrintStream(log, true, StandardCharsets.UTF_8) {
            @Override
            public void println(String line) {
                super.println(world.scheduler.millis() + " " + line);
            }
        };
        world.transcript = timed::println;
        System.setErr(timed);
        try {
            return play();
        } catch (AssertionError | RuntimeException e) {
            timed.println("FAILED: " + e);
            String replay =
                    "mvn -Dquick -pl broker-node -am test -Dtest=SimulationTest -Dsim.first=" + seed + " -Dsim.seeds=1";
            throw new AssertionError("Seed " + seed + ": " + e.getMessage() + "\nReplay: " + replay, e);
        } finally {
            System.setErr(console);
        }
    }

    private Summary play() {
        Scheduler scheduler = world.scheduler;
        boolean churn = seed % CHURN_EVERY == 0;
        world.maxDelayMillis = churn ? 1 : scheduler.pick(List.of(1.0, 10.0, 40.0));
        world.options = world.options.withRouting(new RoutingOptions(
                scheduler.pick(List.of(1, 2, 2, 16)),
                churn ? 0 : scheduler.pick(List.of(0L, 8_000L, 1L << 20)),
                scheduler.pick(List.of(3_000L, 16L << 20)),
                churn ? 0 : scheduler.pick(List.of(0L, 0L, 2_000L))));
        // Small files roll and are compacted all the time. A small step spreads a load over many turns, as a large
        // state does.
        world.mayRefuse = !churn && scheduler.chance(0.15);
        world.options = world.options.withStorage(World.storage(
                world.mayRefuse ? 60_000 : Long.MAX_VALUE / 2,
                world.mayRefuse ? 500 : scheduler.pick(List.of(500, 4_000, 64_000)),
                Long.MAX_VALUE,
                seed % 2 == 1 ? 10 : StorageOptions.LOAD_STEP));
        // Sessions spread as soon as they can, so that those moves meet faults and returning clients.
        world.options = world.options.withSessions(
                SessionOptions.DEFAULTS.withSpreading(new SessionOptions.Spreading(seed % 3 * 150, 1)));
        int brokers = scheduler.chance(0.9) ? 2 + scheduler.random.nextInt(4) : 6 + scheduler.random.nextInt(11);
        world.grow(Integer.getInteger("sim.brokers", brokers));

        // As by default, a broker with an empty disk founds no cluster of its own.
        world.options = world.options.withCluster(
                new ClusterOptions(true, 1_500, 5_000, false, world.machines.size() / 2 + 1, false));
        Checker checker = new Checker(world);
        boolean crowded = seed % 4 == 2;
        List<Integer> topics = crowded ? List.of(1, 2, 3) : List.of(3, 12, 100);
        Workload workload = new Workload(world, checker, churn ? 12 : scheduler.pick(topics), crowded);
        Faults faults = new Faults(world);
        Runnable inject = churn ? faults::flicker : scheduler.chance(0.3) ? faults::injectGentle : faults::injectAny;
        if (churn) {
            workload.churn();
        }
        for (int left = churn ? 10 : 3; left > 0; left--) {
            scheduler.runFor(scheduler.random.nextInt(churn ? 700 : 3_000));
            inject.run();
        }
        faults.awaitHealing();
        scheduler.runFor(1_000);
        workload.stop();
        scheduler.runUntil(() -> workload.settled() && checker.outstanding().isEmpty() && world.converged(), 60_000);

        Checker.check(checker.outstanding().isEmpty(), () -> "never delivered: " + checker.outstanding());
        Checker.check(workload.settled() && world.converged(), () -> "the cluster did not settle");
        Checker.check(world.total(Count.STATE_LOSSES) == 0, () -> "a broker reported lost state");
        Checker.check(world.total(Drop.DAMAGED) == 0, () -> "a message was damaged on every copy");
        checkOneOwnerEach(workload);
        return new Summary(
                world.machines.size(),
                world.lives().iterator().next().status.view(),
                checker.deliveries(),
                world.total(Count.SESSIONS_MOVED_IN),
                world.total(Count.SESSIONS_ADOPTED),
                world.total(Count.LINK_MESSAGES_RESENT),
                world.total(Drop.STORAGE_FULL),
                world.congestions,
                world.total(Count.FILES_MENDED),
                world.total(Count.LINK_BYTES_SENT));
    }

    private void checkOneOwnerEach(Workload workload) {
        List<String> held = world.lives().stream()
                .flatMap(life -> life.node.clients("", 100).stream())
                .map(ClientInfo::clientId)
                .sorted()
                .toList();
        List<String> expected = workload.devices().stream()
                .map(device -> device.clientId)
                .sorted()
                .toList();
        Checker.check(held.equals(expected), () -> "the brokers hold the sessions " + held);
    }
}
