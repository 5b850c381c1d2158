package io.skipcast.examples.plain;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;

/** Answers each reading on {@code rooms/ROOM/temperature} with a retained order on {@code rooms/ROOM/heating}. */
public final class Thermostat {
    private static final double TARGET_CELSIUS = 20;

    private Thermostat() {}

    /** Settings come from variables such as {@code SKIPCAST_MQTT__PORT} and {@code SKIPCAST_CLUSTER__JOIN}. */
    public static void main(String[] args) {
        Broker broker = Broker.builder().environment(System.getenv()).start();
        // The broker leaves the JVM's shutdown to its host.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            broker.close();
            System.out.println("Drained");
        }));

        // Shared, so that in a cluster of these programs just one answers.
        broker.subscribe("$share/thermostat/rooms/+/temperature", reading -> broker.publish(orderFor(reading)));
        broker.port(Port.MQTT)
                .ifPresentOrElse(
                        port -> System.out.println("Listening on mqtt=" + port),
                        () -> System.out.println("Set SKIPCAST_MQTT__PORT to let clients in"));
        broker.whenClosed().toCompletableFuture().join();
    }

    /** The broker logs a handler's exception and goes on, which is all that a garbled reading needs. */
    private static Message orderFor(Message reading) {
        boolean cold = Double.parseDouble(reading.text()) < TARGET_CELSIUS;
        return Message.builder(reading.topic().replaceFirst("temperature$", "heating"))
                .text(cold ? "on" : "off")
                .qos(Qos.AT_LEAST_ONCE)
                .retain(true)
                .build();
    }
}
