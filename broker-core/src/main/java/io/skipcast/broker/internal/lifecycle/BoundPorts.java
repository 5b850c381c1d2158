package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.http.HttpRoutes;
import io.skipcast.broker.internal.io.hazelcast.HazelcastOptions;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.broker.internal.mqtt.transport.Listener;
import io.skipcast.broker.internal.mqtt.transport.MqttTransport;
import io.skipcast.broker.internal.mqtt.transport.Tls;
import io.vertx.core.Future;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ports that face clients, as they were bound.
 *
 * @param mqtt the {@code host:port} that clients are told to use, or empty
 * @param websocket the URL that browsers are told to use, or empty
 */
record BoundPorts(Map<Port, Integer> ports, String mqtt, String websocket) {
    static final Map<Port, Setting<Integer>> CLIENT_PORTS = new EnumMap<>(Map.of(
            Port.MQTT, Keys.MQTT_PORT,
            Port.MQTT_TLS, Keys.MQTT_TLS_PORT,
            Port.WEBSOCKET, Keys.WEBSOCKET_PORT,
            Port.WEBSOCKET_TLS, Keys.WEBSOCKET_TLS_PORT));

    private static final Logger LOG = LoggerFactory.getLogger(BoundPorts.class);
    private static final Duration TLS_POLL = Duration.ofSeconds(2);

    static BoundPorts open(BrokerContext context, MqttTransport transport, PlacementRoute route) {
        Settings settings = context.settings();
        Map<Port, Integer> ports = new EnumMap<>(Port.class);
        // In the order of Port, so that plain MQTT is advertised where there is TLS as well.
        CLIENT_PORTS.forEach((kind, setting) -> settings.find(setting).ifPresent(port -> {
            boolean tcp = kind == Port.MQTT || kind == Port.MQTT_TLS;
            Tls tls = kind == Port.MQTT_TLS || kind == Port.WEBSOCKET_TLS
                    ? context.config().tls()
                    : null;
            Listener listener = new Listener(
                    settings.get(Keys.BIND), port, tls, settings.get(tcp ? Keys.MQTT_PROXY : Keys.WEBSOCKET_PROXY));
            Future<Integer> bound = tcp
                    ? transport.listenTcp(listener)
                    : transport.listenWebSocket(
                            listener,
                            settings.get(Keys.WEBSOCKET_ORIGINS),
                            endpoint -> new HttpRoutes(endpoint, settings.get(Keys.SSE_KEEP_ALIVE), route));
            ports.put(kind, awaitBound(bound, listener.host(), port, setting));
        }));
        if (context.config().tls() != null) {
            reloadTlsOnChange(context, transport);
        }
        String host = ports.isEmpty() ? "" : advertisedHost(settings, Keys.BIND);
        Function<Port, Optional<String>> address =
                kind -> Optional.ofNullable(ports.get(kind)).map(port -> new HostPort(host, port).toString());
        String mqtt = settings.find(Keys.MQTT_ADVERTISE)
                .or(() -> address.apply(Port.MQTT))
                .or(() -> address.apply(Port.MQTT_TLS))
                .orElse("");
        String websocket = settings.find(Keys.WEBSOCKET_ADVERTISE)
                .or(() -> address.apply(Port.WEBSOCKET_TLS).map(at -> "wss://" + at + "/mqtt"))
                .or(() -> address.apply(Port.WEBSOCKET).map(at -> "ws://" + at + "/mqtt"))
                .orElse("");
        return new BoundPorts(ports, mqtt, websocket);
    }

    static <T> T awaitBound(Future<T> bound, String host, int port, Setting<Integer> setting) {
        String failure = "cannot listen on " + new HostPort(host, port) + " (" + setting.key() + ")";
        return Deadline.after(Duration.ofMinutes(1)).get(bound.toCompletionStage(), failure);
    }

    static String advertisedHost(Settings settings, Setting<String> bind) {
        try {
            return HazelcastOptions.reachableHost(
                    settings.get(bind), settings.find(Keys.ADVERTISE).orElse(null));
        } catch (IOException e) {
            throw settings.error(bind, e.getMessage() + "; set advertise");
        }
    }

    private static void reloadTlsOnChange(BrokerContext context, MqttTransport transport) {
        AtomicReference<List<String>> loaded = new AtomicReference<>(TlsFiles.stamp(context.settings()));
        context.workers().every(TLS_POLL, () -> {
            List<String> stamp = TlsFiles.stamp(context.settings());
            if (!stamp.equals(loaded.getAndSet(stamp))) {
                Future.fromCompletionStage(CompletableFuture.supplyAsync(
                                () -> TlsFiles.read(context.settings()), context.workers()))
                        .compose(transport::useTls)
                        .onSuccess(done -> LOG.info("Reloaded the TLS files"))
                        .onFailure(e -> LOG.error(
                                "Kept the old TLS files, because the new ones do not load: {}",
                                Objects.requireNonNullElse(e.getCause(), e).getMessage()));
            }
        });
    }
}
