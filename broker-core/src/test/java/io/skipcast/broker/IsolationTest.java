package io.skipcast.broker;

import static io.skipcast.broker.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class IsolationTest {
    /** While this is on, Netty leaves a listener with the JDK. Before Java 25, hosts must turn it off. */
    private static final String NETTY_FLIGHT_RECORDING = "io.netty.jfr.enabled";

    /** An application, which the test loads with its libraries as an application server would. */
    public static final class Application implements Runnable {
        @Override
        public void run() {
            try (Broker broker = Broker.builder().mqttPort(0).websocketPort(0).start()) {
                CompletableFuture<Message> received = new CompletableFuture<>();
                broker.subscribe("t", received::complete);
                broker.publish("t", new byte[1], Qos.AT_LEAST_ONCE);
                received.join();
            }
        }
    }

    @Test
    void aLoneBrokerNeedsNoHazelcastAndItsClassLoaderIsCollectedAfterARedeploy() throws Exception {
        Reference<ClassLoader> undeployed;
        System.setProperty(
                NETTY_FLIGHT_RECORDING, Boolean.toString(Runtime.version().feature() >= 25));
        try {
            undeployed = runWithoutHazelcast();
            // Java 17 remembers the last record class that it compared, until a redeploy brings another.
            runWithoutHazelcast();
        } finally {
            System.clearProperty(NETTY_FLIGHT_RECORDING);
        }
        soon().pollInSameThread().pollInterval(Duration.ofMillis(500)).until(() -> {
            System.gc();
            return undeployed.refersTo(null);
        });
    }

    private static Reference<ClassLoader> runWithoutHazelcast() throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!Path.of(entry).getFileName().toString().startsWith("hazelcast-")) {
                jars.add(Path.of(entry).toUri().toURL());
            }
        }
        // Not closed: Netty's shared thread may still load a class from it a second after the broker has gone.
        ClassLoader loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        assertThat(loader.getResource("com/hazelcast/core/Hazelcast.class")).isNull();
        ClassLoader original = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            ((Runnable) loader.loadClass(Application.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
        } finally {
            Thread.currentThread().setContextClassLoader(original);
        }
        return new WeakReference<>(loader);
    }
}
