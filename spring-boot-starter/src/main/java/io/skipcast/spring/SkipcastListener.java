package io.skipcast.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Subscribes a bean's method, as {@link io.skipcast.broker.Broker#subscribe} does. Each of its parameters is the {@link
 * io.skipcast.broker.Message}, or the payload as a {@code String} or a {@code byte[]}.
 *
 * <p>A lone broker has the subscription before it lets clients in, and the messages wait until all beans are made. If it waits for a
 * cluster, the application starts anyway, and the subscription follows when the broker is ready.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface SkipcastListener {
    /** Topic filters, which may be shared and may hold placeholders. Each is a subscription of its own. */
    String[] value();
}
