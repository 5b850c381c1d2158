package io.skipcast.node.sim;

import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.client.MovableClient;
import io.skipcast.node.client.NumberedRun;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.client.PublishWindow;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import java.nio.channels.Pipe;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** A client's connection to one broker: a delayed pipe each way, with no MQTT bytes in between. */
public final class SimulatedConnection implements MovableClient {
    private record Packet(boolean isPublish, Consumer<ClientHandle> effect) {}

    final SimulatedBroker life;
    final int serial;
    /** As the client sees it. */
    boolean accepted;

    boolean closed;
    /** As the broker sees it. */
    boolean attached;

    DisconnectReason dismissal;
    /** How many calls have brought it runs of stored messages. */
    int runs;

    private final World world;
    private final Device device;
    private final ConnectRequest request;
    private final Scheduler.Pipe up;
    private final Scheduler.Pipe down;
    private final Deque<Packet> unread = new ArrayDeque<>();
    private final PublishWindow window;
    private ClientHandle handle;
    private int unanswered;
    private String movingTo;
    /** The first packet id and the number of the PUBACKs that were sent last, until they are read. */
    private int[] acks;

    SimulatedConnection(World world, Device device, SimulatedBroker life, ConnectRequest request, int serial) {
        this.world = world;
        this.device = device;
        this.life = life;
        this.request = request;
        this.serial = serial;
        window = new PublishWindow(world.options.routing().windowBytes());
        up = world.scheduler.new Pipe(world.maxDelayMillis);
        down = world.scheduler.new Pipe(world.maxDelayMillis);
        life.onDeath.add(this::broke);
        up.send(() -> life.run(() -> handle = life.node.gateway().connect(this, request)));
    }

    void send(Consumer<ClientHandle> packet) {
        transmit(new Packet(false, packet));
    }

    void publish(InternalMessage message, int packetId) {
        transmit(new Packet(true, core -> {
            unanswered += message.qos() == 0 ? 0 : 1;
            core.publish(message, packetId);
            window.add(message.weight());
        }));
    }

    /** As on a socket, the PUBACKs in a row that are on their way together are read together. */
    void acknowledge(int packetId) {
        if (acks != null && packetId == PacketIds.after(acks[0], acks[1])) {
            acks[1]++;
            return;
        }
        int[] row = {packetId, 1};
        send(core -> {
            acks = acks == row ? null : acks;
            core.storedPubacks(row[0], row[1]);
        });
        acks = row;
    }

    /** Sends a packet that the broker owes an answer to. */
    void ask(Consumer<ClientHandle> packet) {
        send(core -> {
            unanswered++;
            packet.accept(core);
        });
    }

    /** With {@code goodbye} the client sends DISCONNECT first. What is still on its way to the client is lost. */
    void close(boolean goodbye) {
        closed = true;
        send(core -> {
            device.observer.ended(device, this, goodbye);
            attached = false;
            core.closed(goodbye, !goodbye, request.expirySeconds());
        });
    }

    @Override
    public void accepted(boolean sessionPresent, boolean stored) {
        attached = true;
        toClient(() -> {
            accepted = true;
            device.connected(sessionPresent);
        });
    }

    @Override
    public void dismiss(DisconnectReason reason) {
        dismissal = reason;
        broke();
    }

    @Override
    public void refer(String address) {
        toClient(() -> {
            closed = true;
            device.redirected(address);
        });
    }

    @Override
    public void moveTo(String address) {
        movingTo = address;
        device.observer.ended(device, this, true);
        attached = false;
        leaveIfAnswered();
    }

    @Override
    public void subscribed(int packetId, List<Boolean> granted) {
        world.checkMayServe(life);
        toClient(() -> device.subscribed(packetId, granted.get(0)));
        answered();
    }

    @Override
    public void unsubscribed(int packetId, List<Boolean> existed) {}

    @Override
    public void published(int packetId, PublishOutcome outcome) {
        if (outcome == PublishOutcome.ACCEPTED) {
            world.checkMayServe(life);
        }
        toClient(() -> device.published(packetId, outcome));
        answered();
    }

    @Override
    public void allPublished() {
        window.published();
        world.scheduler.after(0, () -> life.run(this::read));
    }

    @Override
    public void released(int packetId, boolean known) {
        toClient(() -> device.released(packetId));
        answered();
    }

    @Override
    public boolean mayReceive(String topic) {
        return world.rights.mayRead(device.clientId, device.user, topic);
    }

    @Override
    public void deliver(InternalMessage message, DeliveryOptions grant) {
        if (device.persistent) {
            toClient(() -> device.take(this, message, grant, false));
        } else {
            // The connection does the rest for a session that is not stored, so the core's part ends here.
            device.take(this, message, grant, false);
        }
    }

    @Override
    public void deliverStored(InternalMessage message, DeliveryOptions grant, int packetId, boolean duplicate) {
        toClient(() -> device.deliverStored(message, grant, packetId, duplicate));
    }

    @Override
    public void deliverRun(NumberedRun run, DeliveryOptions grant) {
        runs++;
        MovableClient.super.deliverRun(run, grant);
    }

    @Override
    public void releaseStored(int packetId) {
        toClient(() -> device.releaseStored(packetId));
    }

    @Override
    public void reportWhenDrained() {
        down.send(() -> life.run(() -> handle.drained()));
    }

    private void transmit(Packet packet) {
        acks = null;
        up.send(() -> life.run(() -> {
            unread.add(packet);
            if (unread.size() == 1) {
                read();
            }
        }));
    }

    /** A broker that pushes a connection back stops reading it at its next publish. */
    private void read() {
        while (!unread.isEmpty() && (!unread.getFirst().isPublish || mayPublish())) {
            Packet packet = unread.removeFirst();
            if (movingTo == null) {
                packet.effect.accept(handle);
            }
        }
        if (!unread.isEmpty() && life.congestion == Congestion.FULL) {
            life.onUncongested.add(this::read);
        }
    }

    private boolean mayPublish() {
        boolean room = window.hasRoom(life.spell);
        if (window.takeQuestion()) {
            handle.reportWhenPublished();
        }
        return room && life.congestion != Congestion.FULL;
    }

    private void answered() {
        unanswered--;
        leaveIfAnswered();
    }

    private void leaveIfAnswered() {
        if (movingTo != null && unanswered == 0) {
            refer(movingTo);
            world.scheduler.after(0, () -> life.run(() -> handle.closed(true, false, request.expirySeconds())));
        }
    }

    private void broke() {
        device.observer.ended(device, this, false);
        attached = false;
        toClient(() -> closed = true);
    }

    private void toClient(Runnable packet) {
        down.send(() -> {
            if (!closed) {
                packet.run();
            }
        });
    }
}
