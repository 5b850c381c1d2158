package io.skipcast.spring;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Message;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/** Subscribes the methods that have {@link SkipcastListener}. It goes by the beans' types, so it finds lazy ones too. */
final class ListenerMethods implements SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerMethods.class);
    private static final Map<Class<?>, Function<Message, Object>> ARGUMENTS =
            Map.of(Message.class, message -> message, String.class, Message::text, byte[].class, Message::payload);

    private final Broker broker;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;

    ListenerMethods(Broker broker, ConfigurableListableBeanFactory beans, Environment environment) {
        this.broker = broker;
        this.beans = beans;
        this.environment = environment;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type =
                    ScopedProxyUtils.isScopedTarget(name) ? null : AutoProxyUtils.determineTargetClass(beans, name);
            if (type != null) {
                listeners(type).forEach((method, listener) -> register(name, method, listener));
            }
        }
    }

    private static Map<Method, SkipcastListener> listeners(Class<?> type) {
        MethodIntrospector.MetadataLookup<SkipcastListener> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, SkipcastListener.class);
        try {
            return MethodIntrospector.selectMethods(type, lookup);
        } catch (IllegalStateException e) {
            LOG.debug("Passing over {}, whose methods name a class that is missing", type, e);
            return Map.of();
        }
    }

    private void register(String beanName, Method method, SkipcastListener listener) {
        Object bean = beans.getBean(beanName);
        try {
            Consumer<Message> handler = handler(bean, method);
            for (String text : listener.value()) {
                String filter = environment.resolveRequiredPlaceholders(text);
                if (broker.isReady()) {
                    broker.subscribe(filter, handler);
                } else {
                    subscribeOnceReady(filter, handler);
                }
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalStateException(
                    "@SkipcastListener on " + method.getDeclaringClass().getName() + "." + method.getName() + ": "
                            + e.getMessage(),
                    e);
        }
    }

    /** Each try ends after {@code embedding.wait}, and a cluster may take longer. */
    private void subscribeOnceReady(String filter, Consumer<Message> handler) {
        broker.subscribeAsync(filter, handler).whenComplete((subscription, failure) -> {
            ClusterStatus cluster = broker.cluster();
            boolean ending =
                    cluster.state() == ClusterStatus.State.DRAINING || cluster.state() == ClusterStatus.State.STOPPED;
            if (failure != null && !ending) {
                LOG.info("The listener to {} still waits for its broker: {}", filter, cluster.waitingFor());
                CompletableFuture.runAsync(() -> subscribeOnceReady(filter, handler));
            }
        });
    }

    /** It calls through the bean's proxy, so that advice such as a transaction applies. */
    private static Consumer<Message> handler(Object bean, Method method) {
        List<Function<Message, Object>> arguments = Stream.of(method.getParameterTypes())
                .map(ListenerMethods::argument)
                .toList();
        Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
        ReflectionUtils.makeAccessible(invocable);
        return message -> ReflectionUtils.invokeMethod(
                invocable,
                bean,
                arguments.stream().map(argument -> argument.apply(message)).toArray());
    }

    private static Function<Message, Object> argument(Class<?> type) {
        Function<Message, Object> argument = ARGUMENTS.get(type);
        if (argument == null) {
            throw new IllegalArgumentException(
                    "a parameter is an " + Message.class.getName() + ", a String or a byte[], not " + type.getName());
        }
        return argument;
    }
}
