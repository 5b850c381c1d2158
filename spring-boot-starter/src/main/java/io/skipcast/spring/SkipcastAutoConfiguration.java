package io.skipcast.spring;

import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Plugin;
import io.vertx.core.Vertx;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** Provides a started {@link Broker}, whose plugins are the {@link Plugin} beans in their order. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "skipcast.enabled", matchIfMissing = true)
public final class SkipcastAutoConfiguration {
    SkipcastAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    Broker skipcastBroker(
            ConfigurableEnvironment environment,
            ListenerMethods listeners,
            ObjectProvider<Plugin> plugins,
            ObjectProvider<MeterRegistry> meters,
            ObjectProvider<Vertx> vertx,
            ObjectProvider<BrokerCustomizer> customizers) {
        LibraryVersions.check();
        Broker.Builder builder = Broker.builder();
        new BrokerProperties(environment).applyTo(builder);
        listeners.subscribeAtStart(builder);
        plugins.orderedStream().forEach(builder::plugin);
        meters.ifUnique(builder::meterRegistry);
        vertx.ifUnique(builder::vertx);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.start();
    }

    @Bean
    BrokerLifecycle skipcastLifecycle(Broker broker) {
        return new BrokerLifecycle(broker);
    }

    @Bean
    ListenerMethods skipcastListeners(
            ObjectProvider<Broker> broker, ConfigurableListableBeanFactory beans, ConfigurableEnvironment environment) {
        return new ListenerMethods(broker, beans, environment);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class HealthConfiguration {
        @Bean
        @ConditionalOnEnabledHealthIndicator("skipcast")
        @ConditionalOnMissingBean(name = "skipcastHealthIndicator")
        HealthIndicator skipcastHealthIndicator(Broker broker) {
            return new BrokerHealth(broker);
        }
    }
}
