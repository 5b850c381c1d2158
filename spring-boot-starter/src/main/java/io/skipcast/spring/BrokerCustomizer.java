package io.skipcast.spring;

import io.skipcast.broker.Broker;

/** A bean that has the last word on the broker's builder, after the properties and the plugin beans. */
@FunctionalInterface
public interface BrokerCustomizer {
    void customize(Broker.Builder builder);
}
