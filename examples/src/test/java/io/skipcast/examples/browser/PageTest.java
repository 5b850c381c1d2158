package io.skipcast.examples.browser;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.broker.testing.Chromium;
import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageTest {
    private static final String TOPIC = "scores/Köln & Co";

    @Test
    void followsATopicWhereverPlacementSays(@TempDir Path profile) throws Exception {
        int first = TestCluster.freePort();
        int second = TestCluster.freePort();
        try (Chromium page = Chromium.start(profile)) {
            HttpServer server = PageServer.start(install());
            try {
                try (Broker broker =
                        Broker.builder().name("a").websocketPort(first).start()) {
                    page.open("http://127.0.0.1:%d/?brokers=127.0.0.1:%d,127.0.0.1:%d&topic=%%23"
                            .formatted(server.getAddress().getPort(), first, second));
                    page.awaitText("#status", "cannot hold + or #");
                    page.type("[name=topic]", TOPIC);
                    page.click("button");
                    page.awaitText("#status", "Following " + TOPIC + " on broker a");
                    publish(broker, "<b>1-0</b>");
                    page.awaitText("#messages", "<b>1-0</b>");
                }
                try (Broker broker =
                        Broker.builder().name("b").websocketPort(second).start()) {
                    page.awaitText("#status", "on broker b");
                    publish(broker, "1-1");
                    page.awaitText("#messages", "1-1\n<b>1-0</b>");
                    page.screenshot(Path.of("target/browser.png"));
                }
                assertThat(page.errors()).isEmpty();
            } finally {
                server.stop(0);
            }
        }
    }

    private static void publish(Broker broker, String text) {
        broker.publish(Message.builder(TOPIC).text(text).qos(Qos.AT_LEAST_ONCE).build());
    }

    /** Does to a copy of the example what its user would do. */
    private static Path install() throws Exception {
        Path copy = Files.createDirectories(Path.of("target/browser"));
        for (String file : List.of("index.html", "follow.js", "package.json")) {
            Files.copy(Path.of("browser", file), copy.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
        String npm = Programs.require("npm").toString();
        Process install = new ProcessBuilder(
                        npm,
                        "install",
                        "--prefer-offline",
                        "--ignore-scripts",
                        "--no-audit",
                        "--no-fund",
                        "--no-update-notifier")
                .directory(copy.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(install.getInputStream().readAllBytes());
        assertThat(install.waitFor()).as(output).isZero();
        return copy;
    }
}
