package io.skipcast.benchmarks.faults;

import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.lifecycle.MqttClientConnectedContext;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientConnectedContext;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import io.skipcast.benchmarks.process.Wait;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A stock HiveMQ client with a persistent session, which reconnects for as long as it is open. */
final class StockSession implements AutoCloseable {
    private static final int RETRY_MILLIS = 200;
    private static final int CONNECT_TIMEOUT_SECONDS = 5;

    /** A short keep-alive is how a client notices a frozen broker. */
    private static final int KEEP_ALIVE_SECONDS = 2;

    private final String id;
    private final Supplier<InetSocketAddress> brokers;
    private final Timeline timeline;
    private final Mqtt5Connect hello;
    private final Mqtt5AsyncClient client;
    private final AtomicInteger connects = new AtomicInteger();
    private final AtomicInteger timesLost = new AtomicInteger();
    private volatile boolean closed;
    private String lastCause = "";

    /** {@code brokers} is asked for each attempt. */
    StockSession(String id, Supplier<InetSocketAddress> brokers, int receiveMaximum, Timeline timeline) {
        this.id = id;
        this.brokers = brokers;
        this.timeline = timeline;
        hello = Mqtt5Connect.builder()
                .cleanStart(false)
                .sessionExpiryInterval(Duration.ofDays(1).toSeconds())
                .keepAlive(KEEP_ALIVE_SECONDS)
                .restrictions()
                .receiveMaximum(receiveMaximum)
                .applyRestrictions()
                .build();
        client = Mqtt5Client.builder()
                .identifier(id)
                .transportConfig(nextBroker())
                .addConnectedListener(this::connected)
                .addDisconnectedListener(this::disconnected)
                .buildAsync();
    }

    Mqtt5AsyncClient client() {
        return client;
    }

    void connect() {
        CompletableFuture<?> connected = client.connect(hello);
        Wait.until(id + " to connect", connected::isDone);
        connected.join();
    }

    boolean isConnected() {
        return client.getState().isConnected();
    }

    int reconnects() {
        return connects.get() - 1;
    }

    /** How often a broker answered a reconnect without Session Present. */
    int timesLost() {
        return timesLost.get();
    }

    @Override
    public void close() {
        closed = true;
        client.disconnect();
    }

    private void connected(MqttClientConnectedContext context) {
        boolean present = ((Mqtt5ClientConnectedContext) context).getConnAck().isSessionPresent();
        boolean lost = connects.getAndIncrement() > 0 && !present;
        timesLost.addAndGet(lost ? 1 : 0);
        lastCause = "";
        timeline.note((lost ? "SESSION LOST: " : "") + id + " connected to port "
                + context.getClientConfig().getServerPort());
        if (closed) {
            client.disconnect();
        }
    }

    private void disconnected(MqttClientDisconnectedContext context) {
        if (closed) {
            return;
        }
        String cause = context.getClientConfig().getServerPort() + ": "
                + context.getCause().getMessage();
        if (!cause.equals(lastCause)) {
            timeline.note(id + " is off port " + cause);
        }
        lastCause = cause;
        // The library must not paper over a lost session.
        ((Mqtt5ClientDisconnectedContext) context)
                .getReconnector()
                .reconnect(true)
                .resubscribeIfSessionExpired(false)
                .republishIfSessionExpired(false)
                .connect(hello)
                .transportConfig(nextBroker())
                .delay(RETRY_MILLIS, TimeUnit.MILLISECONDS);
    }

    private MqttClientTransportConfig nextBroker() {
        return MqttClientTransportConfig.builder()
                .serverAddress(brokers.get())
                .mqttConnectTimeout(CONNECT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .build();
    }
}
