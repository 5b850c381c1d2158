package io.skipcast.broker;

import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.ServiceLoader;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * A running MQTT broker, alone or as one of a cluster. It is safe to use from any thread.
 *
 * <pre>{@code
 * try (Broker broker = Broker.builder().mqttPort(1883).start()) {
 *     broker.subscribe("telemetry/#", message -> save(message.topic(), message.payload()));
 *     broker.publish("scores/42", bytes, Qos.AT_LEAST_ONCE);
 * }
 * }</pre>
 *
 * <p>Methods that wait do so for at most the setting {@code embedding.wait}. They never wait on an event loop: there
 * a publish fails instead, and the others throw {@link IllegalStateException}. Applications call this interface and do not implement it, so it may gain methods.
 */
public interface Broker extends AutoCloseable {
    static Builder builder() {
        return ServiceLoader.load(Builder.class, Broker.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new BrokerException(
                        "META-INF/services of broker-core is missing: keep it when repackaging the jar"));
    }

    /** The name by which the cluster knows this broker. */
    String name();

    /** The port that is really bound, or empty if that one is not open. */
    OptionalInt port(Port port);

    /** True while the broker is in a working cluster and routes messages. */
    boolean isReady();

    /**
     * Waits until {@link #isReady}.
     *
     * @throws BrokerException if the time runs out or the broker stops, saying what it was waiting for
     */
    void awaitReady(Duration timeout);

    /**
     * Publishes a message. Messages of one QoS reach subscribers in the order of the calls. A message published while
     * the broker is not ready waits until it is.
     *
     * <p>While {@code embedding.publish-buffer} is full of unfinished publishes, the call waits for room. A caller that
     * must not wait asks {@link #isWritable} first.
     *
     * @return a stage that completes once every broker with a matching subscriber has the message, or fails with a
     *     {@link PublishException}. Stages complete one at a time, off the event loops, so a callback must be short and
     *     must not wait for another publish.
     */
    CompletionStage<Void> publish(Message message);

    /** Publishes a message without properties, as {@link #publish(Message)} does. The array is not copied. */
    default CompletionStage<Void> publish(String topic, byte[] payload, Qos qos) {
        return publish(Message.builder(topic).payload(payload).qos(qos).build());
    }

    /** True while at least half of the publish buffer is free. */
    boolean isWritable();

    /**
     * Subscribes to a filter, which may be shared ({@code $share/group/filter}), and waits until it is active. The
     * handler first gets the matching retained messages, then every matching message published on any broker.
     *
     * <p>The handler gets one message at a time, in order, off the event loops, and may block. What waits for it is
     * bounded like any client's queue. If it throws, that is logged and the next message follows.
     *
     * @throws IllegalArgumentException if the filter is not valid
     * @throws BrokerException if the broker does not become ready in time
     */
    Subscription subscribe(String filter, Consumer<Message> handler);

    /** As {@link #subscribe}, for callers that must not wait. */
    CompletionStage<Subscription> subscribeAsync(String filter, Consumer<Message> handler);

    /** The cluster as this broker last saw it. It does not wait, and its counts may be a second old. */
    ClusterStatus cluster();

    /**
     * Tells the listener the status now, and again when the view, the leader or a broker's state changes. It runs off
     * the event loops, and one that falls behind skips to the newest status.
     */
    Subscription onClusterChange(Consumer<ClusterStatus> listener);

    /** Where a topic's subscribers should connect, and why. */
    TopicPlacement placement(String topic);

    /** One page of the sessions that this broker owns, ordered by client id. Pass "" for the first page. */
    List<ClientStatus> clients(String afterClientId, int limit);

    /** Ends a client's connection to this broker. False if it has none. */
    boolean disconnect(String clientId);

    /** How each plugin is doing. */
    List<PluginStatus> plugins();

    /** Completes once the broker has closed, or fails with the {@link BrokerException} for which it stopped itself. */
    CompletionStage<Void> whenClosed();

    /**
     * Drains and stops: finishes the publishes already made, hands state to the other brokers, moves clients off, and
     * releases every thread, port and lock. The drain takes at most {@code drain.timeout}. Called on an event loop or
     * from one of the broker's callbacks, it only starts all this; see {@link #whenClosed}.
     */
    @Override
    void close();

    /**
     * Gathers a broker's settings. Whatever the order of the calls, {@link #set} and the typed methods beat the
     * environment, which beats the file.
     */
    interface Builder {
        /** Sets a dotted key, as in {@code set("limits.max-packet", "2MiB")} or {@code set("kafka.in[0].from", "a")}. */
        Builder set(String key, String value);

        /** The broker's own keys, for a host that looks them up in its configuration. Plugins' keys are not among them. */
        List<String> keys();

        /** Reads a YAML file. Paths in it are relative to the file. */
        Builder configFile(Path file);

        /** Reads variables such as {@code SKIPCAST_MQTT__PORT}. Without this call the environment is ignored. */
        Builder environment(Map<String, String> variables);

        Builder plugin(Plugin plugin);

        /** Borrows the host's Vert.x, which the broker never closes. */
        Builder vertx(Vertx vertx);

        /** Borrows the host's registry. On closing, the broker removes its own meters and nothing else. */
        Builder meterRegistry(MeterRegistry registry);

        default Builder name(String name) {
            return set("name", name);
        }

        /** The address to listen on. The default is loopback. */
        default Builder bind(String address) {
            return set("bind", address);
        }

        /** Where sessions and retained messages are kept. Without it they are kept in memory. */
        default Builder dataDir(Path directory) {
            return set("data-dir", directory.toString());
        }

        /** Opens the MQTT port; 0 takes any that is free. */
        default Builder mqttPort(int port) {
            return set("mqtt.port", Integer.toString(port));
        }

        /** Opens the WebSocket port; 0 takes any that is free. */
        default Builder websocketPort(int port) {
            return set("websocket.port", Integer.toString(port));
        }

        /** Joins the cluster of the brokers whose cluster ports are at these {@code host:port} addresses. */
        default Builder join(String... addresses) {
            return set("cluster.join", String.join(",", addresses));
        }

        /** The port that other brokers name in {@link #join}. */
        default Builder clusterPort(int port) {
            return set("cluster.port", Integer.toString(port));
        }

        /** The port on which brokers exchange messages. */
        default Builder linkPort(int port) {
            return set("cluster.link-port", Integer.toString(port));
        }

        /**
         * Checks the settings, those of the plugins too, and starts nothing.
         *
         * @throws ConfigException for the first that is wrong
         */
        void check();

        /**
         * Starts a broker. A lone one is ready on return. A clustered one is listening, and may still wait for others:
         * see {@link Broker#awaitReady}. It blocks, so do not call it on an event loop.
         *
         * @throws BrokerException if it cannot start, having released all that it took
         */
        Broker start();
    }
}
