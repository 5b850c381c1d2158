package io.skipcast.spring;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.PluginContext;
import java.lang.reflect.Method;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/**
 * Subscribes the methods that have {@link SkipcastListener} as the broker starts, and calls them once all beans are made. It goes by the
 * beans' types, so it finds lazy ones too.
 */
final class ListenerMethods implements SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerMethods.class);
    private static final Map<Class<?>, Function<Message, Object>> ARGUMENTS =
            Map.of(Message.class, message -> message, String.class, Message::text, byte[].class, Message::payload);

    private final ObjectProvider<Broker> brokers;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    /** Those that opened with the broker, and wait for their beans. */
    private final Map<Key, ListenerSubscription> early = new ConcurrentHashMap<>();

    /** It names a method by its signature, since a bean may turn out to be of a subclass of its declared type. */
    private record Key(String beanName, String methodName, List<Class<?>> parameters, String filter) {
        Key(String beanName, Method method, String filter) {
            this(beanName, method.getName(), List.of(method.getParameterTypes()), filter);
        }
    }

    ListenerMethods(ObjectProvider<Broker> brokers, ConfigurableListableBeanFactory beans, Environment environment) {
        this.brokers = brokers;
        this.beans = beans;
        this.environment = environment;
    }

    /** Call it before any other plugin is added. It makes no bean, since a bean may need the broker. */
    void subscribeAtStart(Broker.Builder builder) {
        Set<Key> keys = new LinkedHashSet<>();
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(name) ? null : beans.getType(name, false);
            if (type != null) {
                listeners(type).forEach((method, listener) -> addKeys(keys, name, method, listener));
            }
        }
        if (!keys.isEmpty()) {
            builder.plugin(new Opener(keys));
        }
    }

    @Override
    public void afterSingletonsInstantiated() {
        Broker broker = brokers.getObject();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type =
                    ScopedProxyUtils.isScopedTarget(name) ? null : AutoProxyUtils.determineTargetClass(beans, name);
            if (type != null) {
                listeners(type).forEach((method, listener) -> register(broker, name, method, listener));
            }
        }
        abandonEarly();
    }

    private void abandonEarly() {
        early.values().forEach(ListenerSubscription::abandon);
        early.clear();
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

    private void addKeys(Set<Key> keys, String beanName, Method method, SkipcastListener listener) {
        try {
            filters(listener).forEach(filter -> keys.add(new Key(beanName, method, filter)));
        } catch (IllegalArgumentException e) {
            throw mistake(method, e);
        }
    }

    private void register(Broker broker, String beanName, Method method, SkipcastListener listener) {
        Object bean = beans.getBean(beanName);
        try {
            Consumer<Message> handler = handler(bean, method);
            for (String filter : filters(listener)) {
                Objects.requireNonNullElseGet(
                                early.remove(new Key(beanName, method, filter)),
                                () -> ListenerSubscription.open(broker, filter))
                        .deliverTo(handler);
            }
        } catch (IllegalArgumentException e) {
            throw mistake(method, e);
        }
    }

    private List<String> filters(SkipcastListener listener) {
        return Stream.of(listener.value())
                .map(environment::resolveRequiredPlaceholders)
                .toList();
    }

    private static IllegalStateException mistake(Method method, IllegalArgumentException cause) {
        return new IllegalStateException(
                "@SkipcastListener on " + method.getDeclaringClass().getName() + "." + method.getName() + ": "
                        + cause.getMessage(),
                cause);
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

    /** The first plugin starts before any other can publish, and before clients are let in. */
    private final class Opener implements Plugin {
        private final Set<Key> keys;

        Opener(Set<Key> keys) {
            this.keys = keys;
        }

        @Override
        public String name() {
            return "spring-listeners";
        }

        @Override
        public void start(PluginContext context) {
            for (Key key : keys) {
                try {
                    early.put(key, ListenerSubscription.open(context.broker(), key.filter()));
                } catch (IllegalArgumentException e) {
                    // A plugin cannot stop the start. The same mistake does when its bean is registered.
                    LOG.debug("Not subscribing to {}", key.filter(), e);
                }
            }
        }

        /** If the application fails to start, the drain must not wait for its beans. */
        @Override
        public void beforeDrain() {
            abandonEarly();
        }

        @Override
        public void stop() {
            abandonEarly();
        }
    }
}
