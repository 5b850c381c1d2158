package io.skipcast.node.sim;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Devices that subscribe, publish and move at random, in bursts, so that their requests race one another. */
final class Workload {
    private static final int MAX_IN_FLIGHT = 30;

    private final World world;
    private final Scheduler scheduler;
    private final Checker checker;
    private final List<Device> devices = new ArrayList<>();
    private final List<Device> roamers = new ArrayList<>();
    private final Map<Device, Map<String, Object>> wanted = new HashMap<>();
    private final Map<Device, Long> dialledAtMillis = new HashMap<>();
    private final Map<Device, Long> awayUntilMillis = new HashMap<>();
    private final int topics;
    private final boolean crowded;
    private final Device retainer;
    private final Device prober;
    /** What the retainer has published, with "" for a deletion, and how many of those are acknowledged. */
    private final List<String> retainedValues = new ArrayList<>(List.of(""));

    private int retainedAcknowledged = 1;
    private boolean running = true;

    /** A {@code crowded} one has more devices, most of them on one broker, so that their filters have audiences. */
    Workload(World world, Checker checker, int topics, boolean crowded) {
        this.crowded = crowded;
        this.world = world;
        this.scheduler = world.scheduler;
        this.checker = checker;
        this.topics = topics;
        device("mourner", true).subscribe(Checker.WILL_TOPIC, 1);
        device("worker0", true).subscribe("$share/g/" + Checker.SHARED_TOPIC, 1);
        device("worker1", true).subscribe("$share/g/" + Checker.SHARED_TOPIC, 1);
        retainer = device("retainer", true);
        prober = device("prober", false);
        for (int i = 0; i < (crowded ? 16 : 8); i++) {
            Device device = device("d" + i, i % 8 < 5 || i > 13);
            roamers.add(device);
            if (crowded) {
                subscribe(device);
            }
            if (i % 3 == 0) {
                device.will = serial -> serial == 1
                        ? null
                        : new Will(
                                text(Checker.WILL_TOPIC, Checker.willPayload(device, serial), 1, false),
                                0,
                                Will.UNLIMITED);
            }
        }
        burst();
        reconnect();
    }

    /** Adds a steady stream of subscriptions that come and go between publishes, so that the Skip Graph never rests. */
    void churn() {
        Device device = scheduler.pick(roamers);
        if (device.online() && device.inFlight() < MAX_IN_FLIGHT) {
            switch (scheduler.random.nextInt(6)) {
                case 0 -> subscribe(device);
                case 1 -> unsubscribe(device);
                default -> publish(device, topic());
            }
        }
        scheduler.after(3, () -> {
            if (running) {
                churn();
            }
        });
    }

    /** Stops new requests. Devices still reconnect, and finish what they began. */
    void stop() {
        running = false;
    }

    boolean settled() {
        return devices.stream().allMatch(device -> device.online() && device.idle());
    }

    List<Device> devices() {
        return devices;
    }

    private Device device(String clientId, boolean persistent) {
        Device device = new Device(world, clientId, persistent);
        device.observer = checker;
        device.receiveMaximum = scheduler.pick(List.of(1, 5, 100));
        devices.add(device);
        wanted.put(device, new LinkedHashMap<>());
        return device.connect(pickBroker());
    }

    private void burst() {
        if (running) {
            for (int requests = 5 + scheduler.random.nextInt(40); requests > 0; requests--) {
                scheduler.after(scheduler.random.nextDouble() * 6 * world.maxDelayMillis, this::act);
            }
            scheduler.after(scheduler.random.nextInt(1_000), this::burst);
        }
    }

    private void reconnect() {
        for (Device device : devices) {
            boolean timedOut = !device.connection.accepted
                    && scheduler.millis() - dialledAtMillis.getOrDefault(device, 0L) > 10_000;
            if ((device.connection.closed || timedOut)
                    && scheduler.millis() >= awayUntilMillis.getOrDefault(device, 0L)
                    && scheduler.chance(0.7)) {
                dial(device);
            }
        }
        scheduler.after(scheduler.random.nextInt(400), this::reconnect);
    }

    private void dial(Device device) {
        if (!world.lives().isEmpty()) {
            dialledAtMillis.put(device, scheduler.millis());
            device.dial(pickBroker());
        }
    }

    private SimulatedBroker pickBroker() {
        List<SimulatedBroker> lives = List.copyOf(world.lives());
        return crowded && scheduler.chance(0.8) ? lives.get(0) : scheduler.pick(lives);
    }

    private void act() {
        Device device = scheduler.pick(roamers);
        int dice = scheduler.random.nextInt(100);
        if (!running) {
            return;
        }
        if (dice < 7) {
            move(scheduler.pick(devices));
        } else if (dice < 11) {
            retain();
        } else if (dice < 14) {
            probeRetained();
        } else if (device.online() && dice < 30) {
            subscribe(device);
        } else if (device.online() && dice < 40) {
            unsubscribe(device);
        } else if (device.online() && device.inFlight() < MAX_IN_FLIGHT) {
            publish(device, dice < 45 ? Checker.SHARED_TOPIC : topic());
        }
    }

    private void move(Device device) {
        if (!device.connection.closed && scheduler.chance(0.5)) {
            device.disconnect(scheduler.chance(0.5));
        }
        if (scheduler.chance(0.7)) {
            dial(device);
        } else {
            awayUntilMillis.put(device, scheduler.millis() + (long) scheduler.delay(8_000));
        }
    }

    private void subscribe(Device device) {
        String pattern =
                scheduler.chance(0.7) ? topic() : scheduler.pick(List.of("t/#", "t/0/+", "t/1/#", "t/+/1", "+/2/2"));
        Object request = wanted.get(device).computeIfAbsent(pattern, unused -> new Object());
        // One QoS for each device, since a merged copy takes the highest, and order is promised within one QoS.
        device.subscribe(SubscribeOptions.to(Filter.parse(pattern), 1 + roamers.indexOf(device) % 2), () -> {
            if (wanted.get(device).get(pattern) == request) {
                checker.subscribed(device, pattern);
            }
        });
    }

    private void unsubscribe(Device device) {
        if (!wanted.get(device).isEmpty()) {
            String pattern = scheduler.pick(List.copyOf(wanted.get(device).keySet()));
            wanted.get(device).remove(pattern);
            checker.unsubscribing(device, pattern);
            device.unsubscribe(Filter.parse(pattern));
        }
    }

    private void publish(Device device, String topic) {
        int qos = topic.equals(Checker.SHARED_TOPIC) ? 1 : scheduler.pick(List.of(0, 1, 1, 2, 2));
        Checker.Message message = checker.publishing(device, topic, qos);
        device.publish(
                qos,
                () -> {
                    message.transmissions++;
                    return text(topic, message.number + "/" + device.connection.serial, qos, false);
                },
                outcome -> {
                    if (outcome == PublishOutcome.ACCEPTED) {
                        checker.acknowledged(message);
                    }
                });
    }

    private void retain() {
        if (retainer.online() && retainer.inFlight() < MAX_IN_FLIGHT) {
            String value = scheduler.chance(0.3) ? "" : "v" + retainedValues.size();
            retainedValues.add(value);
            int count = retainedValues.size();
            retainer.publish(
                    1,
                    () -> text("r/x", value, 1, true),
                    outcome ->
                            retainedAcknowledged = outcome == PublishOutcome.ACCEPTED ? count : retainedAcknowledged);
        }
    }

    /** A new subscriber gets the last acknowledged retained value, or one published since. */
    private void probeRetained() {
        if (!prober.online() || !prober.idle()) {
            return;
        }
        int oldestAllowed = retainedAcknowledged - 1;
        SimulatedConnection connection = prober.connection;
        prober.subscribe(SubscribeOptions.to(Filter.parse(scheduler.pick(List.of("r/x", "r/#"))), 1), () -> {
            String value = Objects.requireNonNullElse(checker.takeRetained(connection, "r/x"), "");
            List<String> allowed = retainedValues.subList(oldestAllowed, retainedValues.size());
            Checker.check(
                    allowed.contains(value),
                    () -> "a new subscriber got the retained value '" + value + "', not one of " + allowed);
        });
    }

    private String topic() {
        int topic = scheduler.random.nextInt(topics);
        return "t/" + topic % 3 + "/" + topic / 3;
    }

    private static InternalMessage text(String topic, String payload, int qos, boolean retain) {
        return InternalMessage.of(topic, payload.getBytes(StandardCharsets.UTF_8), qos, retain);
    }
}
