package io.skipcast.spring;

import static io.skipcast.spring.Applications.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.Qos;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

class ListenerTest {
    private static final List<String> SAVED = new CopyOnWriteArrayList<>();

    @Component
    static class Readings {
        @SkipcastListener("telemetry/#")
        void onReading(Message message) {
            save(message.topic(), message.payload());
        }
    }

    public static class Orders {
        @SkipcastListener({"${orders.topic}", "$share/shops/returns"})
        public void onOrder(String text, byte[] bytes) {
            save(text, bytes);
        }
    }

    static class Advised {
        @Bean
        Orders orders() {
            ProxyFactory proxy = new ProxyFactory(new Orders());
            proxy.addAdvice((MethodInterceptor) call -> {
                SAVED.add("before " + call.getMethod().getName());
                return call.proceed();
            });
            return (Orders) proxy.getProxy();
        }
    }

    /** Publishes as soon as a plugin can. */
    static class Source implements Plugin {
        @Override
        public String name() {
            return "source";
        }

        @Override
        public void start(PluginContext context) throws Exception {
            result(context.broker().publish("early/plugin", new byte[0], Qos.AT_LEAST_ONCE));
        }
    }

    static class Early {
        final List<String> heard = new CopyOnWriteArrayList<>();

        Early(Broker broker) throws Exception {
            result(broker.publish("early/constructor", new byte[0], Qos.AT_LEAST_ONCE));
        }

        @SkipcastListener("early/#")
        void hear(Message message) {
            heard.add(message.topic());
        }
    }

    static class WrongParameter {
        @SkipcastListener("a")
        void hear(int number) {}
    }

    static class WrongFilter {
        @SkipcastListener("a/#/b")
        void hear() {}
    }

    @Test
    void lazyAndProxiedBeansListenFromTheStart() throws Exception {
        try (var application = Applications.with(Readings.class, Advised.class)
                .lazyInitialization(true)
                .run("--orders.topic=orders")) {
            for (String topic : List.of("telemetry/1", "orders", "returns")) {
                result(application
                        .getBean(Broker.class)
                        .publish(topic, topic.substring(0, 1).getBytes(UTF_8), Qos.AT_LEAST_ONCE));
            }
            await().untilAsserted(() -> assertThat(SAVED)
                    .containsExactlyInAnyOrder("telemetry/1 t", "before onOrder", "o o", "before onOrder", "r r"));
        }
    }

    @Test
    void whatIsAcknowledgedWhileTheBeansAreMadeReachesTheListenerOnce() throws Exception {
        try (var application = Applications.with(Source.class, Early.class).run()) {
            result(application.getBean(Broker.class).publish("early/last", new byte[0], Qos.AT_LEAST_ONCE));
            List<String> heard = application.getBean(Early.class).heard;
            await().until(() -> heard.contains("early/last"));
            assertThat(heard).containsExactly("early/plugin", "early/constructor", "early/last");
        }
    }

    @Test
    void aMistakeStopsTheStartAndNamesItsMethod() {
        assertThatThrownBy(() -> Applications.with(WrongParameter.class).run())
                .hasMessageContainingAll("WrongParameter.hear", "not int");
        assertThatThrownBy(() -> Applications.with(WrongFilter.class).run())
                .hasMessageContainingAll("WrongFilter.hear", "#");
    }

    private static void save(String name, byte[] payload) {
        SAVED.add(name + " " + new String(payload, UTF_8));
    }
}
