package io.skipcast.node.sim;

import io.skipcast.node.client.AckKind;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** An MQTT client's session, packet by packet: it resends what is unacknowledged, and keeps its QoS 2 packet ids. */
public final class Device {
    /** Hears what the device does and gets. */
    interface Observer {
        default void connected(Device device, boolean sessionPresent) {}

        /** The broker's end of a connection has gone, after a DISCONNECT or not. */
        default void ended(Device device, SimulatedConnection connection, boolean goodbye) {}

        default void received(
                Device device,
                SimulatedConnection connection,
                InternalMessage message,
                DeliveryOptions grant,
                boolean duplicate) {}
    }

    private static final class Outgoing {
        final Supplier<InternalMessage> transmission;
        final Consumer<PublishOutcome> done;
        final int qos;
        boolean received;

        Outgoing(int qos, Supplier<InternalMessage> transmission, Consumer<PublishOutcome> done) {
            this.qos = qos;
            this.transmission = transmission;
            this.done = done;
        }
    }

    public final String clientId;
    public final boolean persistent;
    /** The payloads that the application has been given, in order. */
    public final List<String> inbox = new ArrayList<>();

    /** The packet ids of the stored messages that it has been sent, in order. */
    final List<Integer> packetIds = new ArrayList<>();

    public String user = "";
    public long expirySeconds;
    public int receiveMaximum = 20;
    public Function<Integer, Will> will = serial -> null;
    public boolean sessionPresent;

    /** The topic by which it opts in to placement, or empty. */
    public String placementTopic = "";

    /** Whether it insists on the broker that it dials. It always does on one that it was sent to. */
    public boolean stay;

    public int redirects;

    /** While true, it acknowledges no stored QoS 1 message. */
    public boolean stalled;

    Observer observer = new Observer() {};
    SimulatedConnection connection;

    private final World world;
    private final Map<Integer, Outgoing> outgoing = new LinkedHashMap<>();
    private final Map<Integer, Runnable> subscribes = new HashMap<>();
    private final Set<Integer> unreleased = new HashSet<>();
    private int connections;
    private int lastPacketId;

    public Device(World world, String clientId, boolean persistent) {
        this.world = world;
        this.clientId = clientId;
        this.persistent = persistent;
        this.expirySeconds = persistent ? ConnectRequest.NEVER_EXPIRES : 0;
    }

    public boolean online() {
        return connection != null && connection.accepted && !connection.closed;
    }

    /** Why the broker ended the last connection, or null. */
    public DisconnectReason dismissal() {
        return connection.dismissal;
    }

    /** Connects, and waits for the answer. */
    public Device connect(SimulatedBroker broker) {
        dial(broker);
        world.await(clientId + " to be answered", () -> connection.accepted || connection.closed);
        return this;
    }

    /** Subscribes, and waits for SUBACK. */
    public Device subscribe(String filter, int qos) {
        boolean[] done = {false};
        subscribe(SubscribeOptions.to(Filter.parse(filter), qos), () -> done[0] = true);
        world.await("SUBACK", () -> done[0]);
        return this;
    }

    /** Publishes at QoS 1 or 2, and waits for the answer. */
    public PublishOutcome publish(InternalMessage message) {
        PublishOutcome[] outcome = {null};
        publish(message.qos(), () -> message, result -> outcome[0] = result);
        world.await("PUBACK", () -> outcome[0] != null);
        return outcome[0];
    }

    public PublishOutcome publish(String topic, String payload) {
        return publish(InternalMessage.of(topic, payload.getBytes(StandardCharsets.UTF_8), 1, false));
    }

    public void disconnect(boolean goodbye) {
        connection.close(goodbye);
    }

    /** Starts to connect. An open connection is abandoned without a word, as when a phone changes networks. */
    public void dial(SimulatedBroker broker) {
        dial(broker, stay);
    }

    /** The broker that it last dialled. */
    public SimulatedBroker broker() {
        return connection.life;
    }

    void redirected(String address) {
        redirects++;
        world.lives().stream()
                .filter(life -> life.member.mqtt().equals(address))
                .findFirst()
                .ifPresent(life -> dial(life, true));
    }

    private void dial(SimulatedBroker broker, boolean insists) {
        if (connection != null && !connection.closed) {
            SimulatedConnection old = connection;
            old.closed = true;
            world.scheduler.after(3_000, () -> old.close(false));
        }
        subscribes.clear();
        connections++;
        ConnectRequest request = new ConnectRequest(
                clientId,
                false,
                user,
                !persistent,
                expirySeconds,
                receiveMaximum,
                will.apply(connections),
                placementTopic,
                insists,
                false,
                "simulated");
        connection = new SimulatedConnection(world, this, broker, request, connections);
    }

    /** Publishes at QoS 1 or 2 without waiting. */
    public void post(InternalMessage message) {
        publish(message.qos(), () -> message, outcome -> {});
    }

    void subscribe(SubscribeOptions options, Runnable done) {
        subscribe(List.of(options), done);
    }

    void subscribe(List<SubscribeOptions> options, Runnable done) {
        int packetId = ++lastPacketId;
        subscribes.put(packetId, done);
        connection.ask(core -> core.subscribe(packetId, options));
    }

    void unsubscribe(Filter filter) {
        connection.send(core -> core.unsubscribe(1, List.of(filter)));
    }

    /** {@code transmission} makes the message each time that it is sent. */
    void publish(int qos, Supplier<InternalMessage> transmission, Consumer<PublishOutcome> done) {
        // The lowest free id, because reusing ids early is what finds faults in QoS 2.
        int packetId = qos == 0
                ? 0
                : IntStream.iterate(1, id -> id + 1)
                        .filter(id -> !outgoing.containsKey(id))
                        .findFirst()
                        .orElseThrow();
        Outgoing message = new Outgoing(qos, transmission, done);
        if (qos > 0) {
            outgoing.put(packetId, message);
        }
        transmit(packetId, message);
    }

    boolean idle() {
        return outgoing.isEmpty() && subscribes.isEmpty();
    }

    int inFlight() {
        return outgoing.size();
    }

    void connected(boolean present) {
        sessionPresent = present;
        observer.connected(this, present);
        if (!present) {
            outgoing.clear();
            unreleased.clear();
        }
        outgoing.forEach(this::transmit);
    }

    void subscribed(int packetId, boolean granted) {
        Runnable done = subscribes.remove(packetId);
        if (granted) {
            done.run();
        }
    }

    void published(int packetId, PublishOutcome outcome) {
        Outgoing message = outgoing.get(packetId);
        if (outcome == PublishOutcome.UNAVAILABLE) {
            return;
        }
        if (message.qos == 2 && outcome == PublishOutcome.ACCEPTED) {
            message.received = true;
            transmit(packetId, message);
        } else {
            outgoing.remove(packetId);
        }
        message.done.accept(outcome);
    }

    void released(int packetId) {
        outgoing.remove(packetId);
    }

    void deliverStored(InternalMessage message, DeliveryOptions grant, int packetId, boolean duplicate) {
        packetIds.add(packetId);
        if (grant.qos(message) == 1) {
            take(connection, message, grant, duplicate);
            if (!stalled) {
                connection.acknowledge(packetId);
            }
            return;
        }
        if (unreleased.add(packetId)) {
            take(connection, message, grant, false);
        }
        connection.send(core -> core.storedAcknowledged(AckKind.PUBREC, packetId));
    }

    void releaseStored(int packetId) {
        unreleased.remove(packetId);
        connection.send(core -> core.storedAcknowledged(AckKind.PUBCOMP, packetId));
    }

    void take(SimulatedConnection from, InternalMessage message, DeliveryOptions grant, boolean duplicate) {
        inbox.add(new String(message.payload(), StandardCharsets.UTF_8));
        observer.received(this, from, message, grant, duplicate);
    }

    private void transmit(int packetId, Outgoing message) {
        if (message.received) {
            connection.ask(core -> core.release(packetId));
        } else {
            InternalMessage envelope = message.transmission.get();
            connection.publish(envelope, packetId);
        }
    }

    @Override
    public String toString() {
        return clientId;
    }
}
