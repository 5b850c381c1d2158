package io.skipcast.spring;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Message;
import io.skipcast.broker.Subscription;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One filter of a listener. It can open before the listener's bean is made, and its messages then wait in the broker's queue. */
final class ListenerSubscription {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerSubscription.class);

    private final Broker broker;
    private final String filter;
    private final CompletableFuture<Consumer<Message>> handler = new CompletableFuture<>();
    private final CompletableFuture<Subscription> active = new CompletableFuture<>();

    private ListenerSubscription(Broker broker, String filter) {
        this.broker = broker;
        this.filter = filter;
    }

    /** It is active on return if the broker is ready, and otherwise follows when it is. */
    static ListenerSubscription open(Broker broker, String filter) {
        ListenerSubscription subscription = new ListenerSubscription(broker, filter);
        if (broker.isReady()) {
            subscription.active.complete(broker.subscribe(filter, subscription::handle));
        } else {
            subscription.openOnceReady();
        }
        return subscription;
    }

    void deliverTo(Consumer<Message> method) {
        handler.complete(method);
    }

    /** Ends it if it has no handler yet. */
    void abandon() {
        if (handler.complete(message -> {})) {
            LOG.warn("The listener to {} never started, so what waited for it is dropped", filter);
            active.thenAccept(Subscription::close);
        }
    }

    private void handle(Message message) {
        handler.join().accept(message);
    }

    /** Each try ends after {@code embedding.wait}, and a cluster may take longer. */
    private void openOnceReady() {
        broker.subscribeAsync(filter, this::handle).whenComplete((subscription, failure) -> {
            ClusterStatus cluster = broker.cluster();
            boolean ending =
                    cluster.state() == ClusterStatus.State.DRAINING || cluster.state() == ClusterStatus.State.STOPPED;
            if (failure == null) {
                active.complete(subscription);
            } else if (!ending) {
                LOG.info("The listener to {} still waits for its broker: {}", filter, cluster.waitingFor());
                CompletableFuture.runAsync(this::openOnceReady);
            }
        });
    }
}
