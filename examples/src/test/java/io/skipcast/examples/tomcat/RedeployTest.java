package io.skipcast.examples.tomcat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.testing.TestCluster;
import io.skipcast.examples.testing.Device;
import io.skipcast.examples.testing.Jars;
import io.skipcast.examples.testing.Jvm;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class RedeployTest {
    /** broker-core and what it depends on, as jars or as the build's folders. */
    private static final String LIBRARIES =
            "/(broker-core|broker-node|wire|skipgraph|election|placement)(/target/classes|-[^/]*(?<!-tests)\\.jar)$"
                    + "|/(netty-|vertx-core|hazelcast|h2-mvstore|micrometer-(core|commons|observation)|HdrHistogram|snakeyaml|slf4j-api"
                    + "|jackson-core|nimbus-jose-jwt)[^/]*$";

    private final HttpClient http = HttpClient.newHttpClient();
    private int commands;

    @TempDir
    Path base;

    @Test
    @Timeout(600)
    void fiveRedeploysKeepTheDataAndLeaveNoClassLoaderBehind() throws Exception {
        buildWar();
        int mqttPort = TestCluster.freePort();
        int clusterPort = TestCluster.freePort();
        String lone = "deploy skipcast.mqtt.port=" + mqttPort + " skipcast.data-dir=data";
        String clustered =
                "deploy skipcast.mqtt.port=" + mqttPort + " skipcast.data-dir=cluster-data skipcast.cluster.link-port=0"
                        + " skipcast.cluster.port=" + clusterPort + " skipcast.cluster.join=127.0.0.1:" + clusterPort;

        try (Jvm tomcat = startTomcat()) {
            assertThat(put(ask(tomcat, clustered), "deployments/0", "clustered"))
                    .as(tomcat.output())
                    .isEqualTo(204);
            for (int redeploy = 1; redeploy <= 5; redeploy++) {
                String httpPort = ask(tomcat, lone);
                assertThat(put(httpPort, "deployments/" + redeploy, "up")).isEqualTo(204);
                assertThat(put(httpPort, "no/+/wildcards", "up")).isEqualTo(400);
                try (Device device = new Device(mqttPort)) {
                    device.subscribe("deployments/1");
                    assertThat(device.next()).isEqualTo("deployments/1=up");
                }
            }

            await().atMost(Duration.ofSeconds(60))
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(
                            () -> assertThat(ask(tomcat, "leaks")).isEqualTo("undeployed 5, held [], reported []"));
            assertThat(tomcat.output())
                    .doesNotContain(
                            "WARNING: The web application",
                            "SEVERE",
                            "Illegal access",
                            "memory leak",
                            "leak detection");
        }
    }

    private void buildWar() throws IOException {
        Path libraries = Files.createDirectories(base.resolve("staging/WEB-INF/lib"));
        for (Path library : Jvm.classPath(LIBRARIES)) {
            if (Files.isDirectory(library)) {
                Jars.pack(
                        libraries.resolve(library.getParent().getParent().getFileName() + ".jar"),
                        Map.of(library, "."));
            } else {
                Files.copy(library, libraries.resolve(library.getFileName()));
            }
        }
        Jars.pack(libraries.resolve("app.jar"), Map.of(Path.of("target/classes"), "io/skipcast/examples/tomcat"));
        Files.copy(Path.of("src/main/webapp/WEB-INF/web.xml"), libraries.resolveSibling("web.xml"));
        Jars.pack(base.resolve("webapps/app.war"), Map.of(base.resolve("staging"), "."));
    }

    private Jvm startTomcat() throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-Duser.language=en"));
        // Tomcat's own start script opens these, and without them it cannot look for leaks.
        Stream.of(
                        "java.base/java.lang",
                        "java.base/java.io",
                        "java.base/java.util",
                        "java.base/java.util.concurrent",
                        "java.rmi/sun.rmi.transport")
                .forEach(opened -> arguments.add("--add-opens=" + opened + "=ALL-UNNAMED"));
        if (Runtime.version().feature() < 25) {
            arguments.add("-Dio.netty.jfr.enabled=false");
        }
        arguments.add(TomcatHost.class.getName());
        return new Jvm(base, Jvm.classPath("/tomcat-[^/]*$|/examples/target/test-classes$"), Map.of(), arguments);
    }

    private String ask(Jvm tomcat, String command) throws IOException {
        String id = "command-" + ++commands;
        tomcat.type(id + " " + command);
        return tomcat.awaitLine(id + ": (.*)");
    }

    private int put(String httpPort, String topic, String text) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + httpPort + "/app/topics/" + topic);
        HttpRequest request = HttpRequest.newBuilder(uri)
                .PUT(HttpRequest.BodyPublishers.ofString(text))
                .build();
        return http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }
}
