package io.skipcast.spring;

import io.skipcast.broker.BrokerException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.ClassUtils;

/** Boot 3 manages libraries down to versions that the broker cannot run on, and only the application's build can undo that. */
final class LibraryVersions {
    static final String NETTY = "4.2.20.Final";
    static final String HAZELCAST = "5.7.0";
    static final String KAFKA = "4.4.0";

    /** Its message has the lines to add. */
    static final class TooOldException extends BrokerException {
        private static final long serialVersionUID = 1;

        TooOldException(String message) {
            super(message);
        }
    }

    private LibraryVersions() {}

    /** Call it before anything loads those libraries. */
    static void check() {
        List<String> problems = new ArrayList<>();
        if (!has("io.netty.channel.IoHandlerFactory")) {
            problems.add("it needs Netty 4.2, so add <netty.version>" + NETTY + "</netty.version>");
        }
        if (hasOldHazelcast()) {
            problems.add("it needs a newer Hazelcast, so add <hazelcast.version>" + HAZELCAST + "</hazelcast.version>");
        }
        if (has("io.skipcast.kafka.KafkaBridge") && !has("org.apache.kafka.clients.consumer.CloseOptions")) {
            problems.add(
                    "its Kafka bridge needs newer Kafka clients, so add <kafka.version>" + KAFKA + "</kafka.version>");
        }
        if (!problems.isEmpty()) {
            throw new TooOldException(String.join("; ", problems));
        }
    }

    /** A lone broker does without Hazelcast, so an application may have excluded it. */
    private static boolean hasOldHazelcast() {
        String config = "com.hazelcast.config.CompactSerializationConfig";
        return has(config)
                && !ClassUtils.hasAtLeastOneMethodWithName(
                        ClassUtils.resolveClassName(config, LibraryVersions.class.getClassLoader()),
                        "setZeroConfigFilter");
    }

    private static boolean has(String className) {
        return ClassUtils.isPresent(className, LibraryVersions.class.getClassLoader());
    }
}
