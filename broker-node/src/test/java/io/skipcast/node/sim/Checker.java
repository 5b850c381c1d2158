package io.skipcast.node.sim;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Holds the cluster to its guarantees, from what clients see. A payload reads {@code number/connection}: the message's
 * number, and the publisher's connection that carried this copy.
 */
final class Checker implements Device.Observer {
    static final String SHARED_TOPIC = "jobs";
    static final String WILL_TOPIC = "wills";

    static final class Message {
        final int number;
        final Device publisher;
        final String topic;
        final int qos;
        /** The subscriptions that had been acknowledged when it was first sent. */
        final List<Promise> audience;

        int sharedDeliveries;
        int transmissions;
        boolean acknowledged;

        Message(int number, Device publisher, String topic, int qos, List<Promise> audience) {
            this.number = number;
            this.publisher = publisher;
            this.topic = topic;
            this.qos = qos;
            this.audience = audience;
        }
    }

    /** An acknowledged subscription. A clean session's is bound to one connection. */
    record Promise(Device device, String pattern, SimulatedConnection connection) {}

    private record Delivery(Device to, int number) {}

    private record Copy(Device to, SimulatedConnection cleanConnection, String payload) {}

    private record Flow(
            Device from,
            String connection,
            int qos,
            Device to,
            SimulatedConnection cleanConnection,
            int deliveredQos) {}

    private final World world;
    private final List<Message> messages = new ArrayList<>();
    private final List<Promise> promises = new ArrayList<>();
    private final Map<Delivery, Promise> owed = new LinkedHashMap<>();
    private final Set<Delivery> delivered = new HashSet<>();
    private final Set<Copy> copies = new HashSet<>();
    private final Map<Flow, Integer> lastInFlow = new HashMap<>();
    private final Set<Device> hasSession = new HashSet<>();
    private final Set<String> willsOwed = new LinkedHashSet<>();
    private final Set<String> willsWithdrawn = new HashSet<>();
    private final Set<String> willsSeen = new HashSet<>();
    private final Map<SimulatedConnection, Map<String, String>> retainedSeen = new HashMap<>();

    Checker(World world) {
        this.world = world;
    }

    static String willPayload(Device device, int connection) {
        return device + "/" + connection;
    }

    void subscribed(Device device, String pattern) {
        promises.add(new Promise(device, pattern, device.connection));
    }

    void unsubscribing(Device device, String pattern) {
        promises.removeIf(promise -> promise.device == device && promise.pattern.equals(pattern));
    }

    Message publishing(Device publisher, String topic, int qos) {
        List<Promise> audience = promises.stream()
                .filter(promise -> Topics.matches(promise.pattern, topic))
                .toList();
        messages.add(new Message(messages.size(), publisher, topic, qos, audience));
        return messages.get(messages.size() - 1);
    }

    void acknowledged(Message message) {
        message.acknowledged = true;
        for (Promise promise : message.audience) {
            Delivery delivery = new Delivery(promise.device, message.number);
            boolean stands = promises.stream().anyMatch(open -> open == promise)
                    && (promise.device.persistent || promise.connection.attached);
            if (stands && !delivered.contains(delivery)) {
                owed.put(delivery, promise);
            }
        }
    }

    /** The payload of the retained message that a connection was sent for a topic, or null. */
    String takeRetained(SimulatedConnection connection, String topic) {
        return retainedSeen.getOrDefault(connection, new HashMap<>()).remove(topic);
    }

    @Override
    public void connected(Device device, boolean sessionPresent) {
        boolean known = device.persistent && !hasSession.add(device);
        check(sessionPresent || !known, () -> device + " lost its session");
        check(!sessionPresent || device.persistent, () -> device + " asked for a clean start and got a session");
        promises.removeIf(promise -> promise.device == device && !device.persistent);
    }

    @Override
    public void ended(Device device, SimulatedConnection connection, boolean goodbye) {
        if (connection.attached && device.will.apply(connection.serial) != null) {
            (goodbye ? willsWithdrawn : willsOwed).add(willPayload(device, connection.serial));
        }
    }

    @Override
    public void received(
            Device device,
            SimulatedConnection connection,
            InternalMessage envelope,
            DeliveryOptions grant,
            boolean duplicate) {
        String payload = new String(envelope.payload(), StandardCharsets.UTF_8);
        if (envelope.topic().equals(WILL_TOPIC)) {
            willsSeen.add(payload);
            check(
                    world.crashed || !willsWithdrawn.contains(payload),
                    () -> "the withdrawn will " + payload + " was published");
        } else if (grant.retain(envelope)) {
            retainedSeen.computeIfAbsent(connection, unused -> new HashMap<>()).put(envelope.topic(), payload);
        } else if (!envelope.retain()) {
            String[] fields = payload.split("/");
            Message message = messages.get(Integer.parseInt(fields[0]));
            SimulatedConnection cleanConnection = device.persistent ? null : connection;
            boolean firstCopy = copies.add(new Copy(device, cleanConnection, payload));
            boolean first = delivered.add(new Delivery(device, message.number));
            owed.remove(new Delivery(device, message.number));
            boolean shared = message.topic.equals(SHARED_TOPIC);
            boolean exactlyOnce = grant.qos(envelope) == 2
                    && device.persistent
                    && message.publisher.persistent
                    && !shared
                    && !(world.mayRefuse && message.transmissions > 1);
            check(first || !exactlyOnce, () -> device + " got QoS 2 message " + payload + " twice");
            boolean mayRepeat = duplicate || (device.persistent && world.crashed) || (shared && world.crashed);
            check(firstCopy || mayRepeat, () -> device + " got " + payload + " twice");
            if (firstCopy && shared) {
                check(
                        ++message.sharedDeliveries <= message.transmissions || mayRepeat,
                        () -> "two members of a group got " + payload);
            } else if (firstCopy) {
                checkOrder(
                        new Flow(
                                message.publisher,
                                fields[1],
                                message.qos,
                                device,
                                cleanConnection,
                                grant.qos(envelope)),
                        message.number);
            }
        }
    }

    /** What has been promised and has not happened yet. A clean session's due ends with its broker. */
    List<String> outstanding() {
        List<String> open = new ArrayList<>();
        owed.forEach((delivery, promise) -> {
            if (promise.device.persistent || promise.connection.life.alive) {
                open.add("message " + delivery.number + " on " + messages.get(delivery.number).topic + " for "
                        + delivery.to);
            }
        });
        messages.stream()
                .filter(message ->
                        message.acknowledged && message.topic.equals(SHARED_TOPIC) && message.sharedDeliveries == 0)
                .forEach(message -> open.add("message " + message.number + " for the shared group"));
        // A will is refused at the limit like any other message.
        willsOwed.stream()
                .filter(will -> !willsSeen.contains(will) && !world.mayRefuse)
                .forEach(will -> open.add("the will " + will));
        return open;
    }

    int deliveries() {
        return delivered.size();
    }

    private void checkOrder(Flow flow, int number) {
        Integer last = lastInFlow.put(flow, number);
        check(
                last == null || last < number,
                () -> flow.to + " got message " + number + " after " + last + " from " + flow.from);
    }

    static void check(boolean holds, Supplier<String> violation) {
        if (!holds) {
            throw new AssertionError(violation.get());
        }
    }
}
