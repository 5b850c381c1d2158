package io.skipcast.broker.internal.metrics;

import io.skipcast.broker.ClusterStatus;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RoutedMessage;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;

/** Publishes each metric under {@code $SYS/brokers/NAME/}, at QoS 0. None is retained, so none outlives its broker. */
public final class SysTopics implements Runnable {
    private final Metrics metrics;
    private final StatusBoard board;
    private final Gateway gateway;
    private final long startedAtNanos = System.nanoTime();

    public SysTopics(Metrics metrics, StatusBoard board, Gateway gateway) {
        this.metrics = metrics;
        this.board = board;
        this.gateway = gateway;
    }

    /** Call it on the node's thread. */
    @Override
    public void run() {
        if (board.cluster().state() == ClusterStatus.State.READY) {
            publish("uptime", TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedAtNanos));
            metrics.readings().forEach((name, value) -> publish(name.replace('.', '/'), value.getAsLong()));
        }
    }

    private void publish(String path, long value) {
        String topic = "$SYS/brokers/" + board.cluster().self() + "/" + path;
        gateway.publish(
                this,
                InternalMessage.of(topic, Long.toString(value).getBytes(StandardCharsets.UTF_8), 0, false),
                RoutedMessage.NO_STREAM,
                outcome -> {});
    }
}
