package io.skipcast.spring;

import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.ClusterStatus;
import org.springframework.context.SmartLifecycle;

/** Drains the broker after the web server's last request, and before the beans that its handlers use are destroyed. */
final class BrokerLifecycle implements SmartLifecycle {
    /** Higher phases stop first, and the web server's are within 2048 of the default. */
    private static final int PHASE = DEFAULT_PHASE - 4096;

    private final Broker broker;

    BrokerLifecycle(Broker broker) {
        this.broker = broker;
    }

    /** The broker started with its bean, so Spring calls this only once it has stopped. */
    @Override
    public void start() {
        throw new BrokerException(
                "broker " + broker.name() + " has stopped, and only a new application context can start another");
    }

    @Override
    public void stop() {
        broker.close();
    }

    @Override
    public boolean isRunning() {
        return broker.cluster().state() != ClusterStatus.State.STOPPED;
    }

    /** Spring's test framework pauses the contexts that it caches. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
