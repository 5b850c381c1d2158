package io.skipcast.client;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes messages from the network to the application. At QoS 1 and 2 it acknowledges after the handler, so a slow one
 * holds the broker back. Nothing holds QoS 0 back, so what is over the limit is dropped.
 */
final class Inbox {
    private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);
    /** Roughly what the objects of a waiting message weigh. */
    private static final int OVERHEAD_BYTES = 256;

    private final Lane lane;
    private final Consumer<Message> application;
    private final long limitBytes;
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private volatile boolean closed;

    Inbox(Lane lane, Consumer<Message> application, long limitBytes) {
        this.lane = lane;
        this.application = application;
        this.limitBytes = limitBytes;
    }

    void receive(Mqtt5Publish packet) {
        if (closed) {
            return;
        }
        Message message = new Message(packet);
        if (packet.getQos() != MqttQos.AT_MOST_ONCE) {
            lane.execute(() -> handleAndAcknowledge(message));
        } else if (waitingBytes.get() < limitBytes) {
            long bytes = message.packetBytes() + OVERHEAD_BYTES;
            waitingBytes.addAndGet(bytes);
            lane.execute(() -> {
                waitingBytes.addAndGet(-bytes);
                handle(message);
            });
        } else if (dropped.getAndIncrement() == 0) {
            LOG.warn("Dropping QoS 0 messages: the handlers are {} bytes behind", limitBytes);
        }
    }

    long dropped() {
        return dropped.get();
    }

    /** Starts no more handlers, and leaves their messages with the broker. Completes once none is running. */
    CompletableFuture<Void> close() {
        closed = true;
        return CompletableFuture.runAsync(() -> {}, lane);
    }

    private boolean handle(Message message) {
        if (closed) {
            return false;
        }
        application.accept(message);
        return true;
    }

    private void handleAndAcknowledge(Message message) {
        if (handle(message)) {
            try {
                message.packet().acknowledge();
            } catch (RejectedExecutionException e) {
                LOG.debug("The client ended while its handler ran");
            }
        }
    }
}
