package io.skipcast.node.sim;

import io.skipcast.node.Node;
import io.skipcast.node.NodeEnvironment;
import io.skipcast.node.NodeListener;
import io.skipcast.node.NodeStatus;
import io.skipcast.node.admin.Admin;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.client.PublishWindow;
import io.skipcast.node.membership.Member;
import io.skipcast.node.model.PresenceFormat;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A real {@link Node} on a simulated machine, from its start until it is killed, evicted or drained. */
public final class SimulatedBroker implements NodeListener {
    public final Machine machine;
    public final Member member;
    public final Node node;

    public final Stats stats = new Stats();
    final QueueBudget queues;
    final List<Runnable> onDeath = new ArrayList<>();
    final List<Runnable> onUncongested = new ArrayList<>();
    boolean alive = true;
    boolean leftCleanly;
    boolean draining;
    boolean frozen;
    Congestion congestion = Congestion.NONE;
    int spell = PublishWindow.CALM;
    String refusal;
    NodeStatus status;
    Runnable afterTurn = () -> {};

    private final World world;
    private final Deque<Runnable> backlog = new ArrayDeque<>();
    private boolean turnEndScheduled;

    SimulatedBroker(World world, Machine machine) {
        this.world = world;
        this.machine = machine;
        Scheduler scheduler = world.scheduler;
        member = new Member(
                scheduler.random.nextLong(),
                machine.name,
                machine.priority,
                machine.host + ":5801",
                machine.name + ":1883",
                "",
                machine.zone);

        queues = new QueueBudget(world.clientQueueBytes, 256 << 20, world.overflowRules, stats);
        node = new Node(
                member,
                world.options,
                new NodeEnvironment(
                        scheduler,
                        new Random(scheduler.random.nextLong()),
                        (to, lane, frame) -> world.links.send(this, to, lane, frame),
                        new SimulatedDisk(world, this),
                        machine.scan(),
                        queues,
                        () -> world.histories.stream()
                                .map(history -> history.readerFor(this))
                                .toList(),
                        world.rights,
                        new PlainOptions(),
                        stats,
                        this));
        status = node.status();
        tick();
    }

    /** Runs an event on the broker's thread. Events that come close together share a turn. */
    public void run(Runnable event) {
        if (alive && frozen) {
            backlog.add(event);
        } else if (alive) {
            event.run();
            world.sabotage.apply(node);
            if (!turnEndScheduled) {
                turnEndScheduled = true;
                world.scheduler.after(world.scheduler.delay(0.2), this::endTurn);
            }
        }
    }

    /** Makes an operator's request, and waits for the answer. */
    <T> T ask(BiConsumer<Admin, Consumer<T>> request) {
        List<T> answers = new ArrayList<>();
        run(() -> request.accept(node.admin(), answers::add));
        world.await("the answer to an operator", () -> !answers.isEmpty());
        return answers.get(0);
    }

    public boolean ready() {
        return alive && !frozen && status.state() == NodeStatus.State.READY;
    }

    /** The status as the node last reported it. */
    public NodeStatus status() {
        return status;
    }

    public void kill() {
        if (alive) {
            alive = false;
            world.died(this);
            onDeath.forEach(Runnable::run);
        }
    }

    public void drain() {
        draining = true;
        run(() -> node.drain(() -> world.scheduler.after(0, () -> {
            leftCleanly =
                    world.lives().stream().anyMatch(other -> other != this && other.status.view() > status.view());
            kill();
        })));
    }

    public void freeze(double millis) {
        frozen = true;
        world.scheduler.after(millis, () -> {
            frozen = false;
            while (!backlog.isEmpty() && !frozen) {
                run(backlog.removeFirst());
            }
        });
    }

    @Override
    public void statusChanged(NodeStatus next) {
        status = next;
        world.reported(this, next);
    }

    @Override
    public void congested(Congestion next) {
        spell = next == Congestion.NONE
                ? PublishWindow.CALM
                : congestion == Congestion.NONE ? ++world.congestions : spell;
        congestion = next;
        List<Runnable> paused = List.copyOf(onUncongested);
        onUncongested.clear();
        paused.forEach(resume -> world.scheduler.after(0, () -> run(resume)));
    }

    @Override
    public PresenceFormat presence() {
        return new PlainPresence();
    }

    @Override
    public void turnWanted() {
        world.scheduler.after(0, () -> run(() -> {}));
    }

    @Override
    public void evicted(String reason) {
        world.log(machine + " was evicted: " + reason);
        world.scheduler.after(0, this::kill);
        world.scheduler.after(100 + world.scheduler.delay(2_000), () -> {
            if (machine.life == this) {
                world.start(machine);
            }
        });
    }

    @Override
    public void refused(String reason) {
        refusal = reason;
        world.log(machine + " stops: " + reason);
        world.scheduler.after(0, this::kill);
        world.onRefusal.accept(this);
    }

    private void endTurn() {
        if (alive && frozen) {
            backlog.add(() -> {});
        } else if (alive) {
            node.endTurn();
            afterTurn.run();
        }
        turnEndScheduled = false;
    }

    private void tick() {
        world.scheduler.after(
                50,
                () -> run(() -> {
                    node.tick();
                    tick();
                }));
    }
}
