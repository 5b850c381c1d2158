package io.skipcast.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.skipcast.broker.Qos;
import io.skipcast.broker.Subscription;
import io.skipcast.broker.testing.Chromium;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import io.skipcast.server.testing.Embedded;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console in a real browser, against real brokers. */
class ConsoleTest {
    /** How many refreshes the pictures in {@code target} wait for. More make longer lines. */
    private static final int REFRESHES = Integer.getInteger("console.refreshes", 2);

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static Chromium page;

    @BeforeAll
    static void start(@TempDir Path profile) throws IOException {
        page = Chromium.start(profile);
        resize(1440, 1130);
    }

    @AfterAll
    static void stop() {
        if (page != null) {
            page.close();
        }
    }

    @AfterEach
    void nothingWentWrongInThePage() {
        assertThat(page.evaluate("document.body.innerHTML").toString())
                .doesNotContain("NaN", "undefined", "Infinity", "[object");
        assertThat(page.errors()).isEmpty();
        page.open("about:blank");
    }

    @Test
    void showsABusyCluster(@TempDir Path directory) throws IOException {
        try (BusyCluster cluster = new BusyCluster(directory)) {
            Embedded node = cluster.first();
            Mqtt5BlockingClient slow = neverAcknowledge(node, "stadium-display-7", "telemetry/#");
            node.broker().publish("telemetry/dump", new byte[4096], Qos.AT_LEAST_ONCE);
            page.open(node.admin().url().toString());

            page.awaitText("#brokers", "leader");
            awaitCount("#brokers tbody .good", 3);
            awaitCount("#election .node", 3);
            assertThat(count("#election .edge"))
                    .isEqualTo(node.broker().cluster().election().edges());
            awaitCount("#placement .dot.distributed", 1);
            assertTheThresholdPartsTheTopicsAndLiesOnTheCurve();
            awaitTrue("document.querySelector('#topics .bar')?.textContent === '500 on a, 500 on b, 500 on c'");
            assertThat(page.text("#topics tbody tr")).contains("scores/match-1", "distributed");
            page.click("#topics tbody a");
            eventually(() -> {
                assertThat(page.text("#topic .keys")).contains("publisher", "scores/#", "scores/+", "scores/match-1");
                assertThat(page.evaluate("document.querySelector('#topic .drawing')?.ariaLabel"))
                        .isIn("a to b, a to c", "a to c, a to b");
            });
            page.awaitText("#clients", "stadium-display-7");
            page.awaitText("#drops", "too large for client");
            page.awaitText("#kafka", "running");
            page.awaitText("[data-key=p99Nanos] p", "s");
            awaitTrue("parseInt(document.querySelector('[data-key=deliveries] p').innerText) > 0");
            takePictures();
            slow.disconnect();
        }
    }

    @Test
    void namesAreShownAsTextAndTheKeyboardReachesThem() {
        String topic = "<img src=x onerror=alert(1)>/\"'&amp; %41?a=b;</title>\u202eK\u00f6ln";
        String shown = topic.replace("\u202e", "\\u202e");
        String clientId = "<script>alert(1)</script><b>x";
        try (Embedded node = Embedded.start(null, builder -> {})) {
            Mqtt5BlockingClient slow = neverAcknowledge(node, clientId, topic);
            IntStream.range(0, 3).forEach(i -> node.broker().publish(topic, new byte[10], Qos.AT_LEAST_ONCE));
            IntStream.range(0, 2).forEach(i -> node.broker().subscribe("__proto__", message -> {}));
            page.open(node.admin().url().toString());
            page.awaitText("#clients", clientId);
            page.awaitText("#topics tbody tr:nth-child(2)", shown);
            page.awaitText("#topic h2", "__proto__");

            page.evaluate("document.querySelector('#topics tbody a').focus()");
            press("Tab", "", 9);
            // Its row moves to the top while it has the focus.
            IntStream.range(0, 2).forEach(i -> node.broker().subscribe(topic, message -> {}));
            page.awaitText("#topics tbody tr", shown);
            press("Enter", "\r", 13);

            page.awaitText("#topic .keys", shown);
            assertThat(page.text("#topic h2")).contains(shown);
            assertThat(count("main img, main script, main b")).isZero();
            lookUp("a/#");
            page.awaitText("#topic", "Cannot show it");
            page.evaluate("history.back()");
            page.awaitText("#topic .keys", shown);
            slow.disconnect();
        }
    }

    @Test
    void aHundredThousandTopicsMakeASmallPageAndAnyCanBeLookedUp() throws IOException {
        try (Embedded node = Embedded.start(null, builder -> {})) {
            List<Subscription> subscriptions = new ArrayList<>();
            while (subscriptions.size() < 100_000) {
                IntStream.range(subscriptions.size(), subscriptions.size() + 1_000)
                        .mapToObj(i -> node.broker().subscribeAsync("device/" + i, message -> {}))
                        .toList()
                        .forEach(active ->
                                subscriptions.add(active.toCompletableFuture().join()));
            }
            page.open(node.admin().url().toString());

            page.awaitText("#brokers", "100,000");
            assertThat(count("#topics tbody tr")).isEqualTo(100);
            assertThat(count("#placement .dot")).isEqualTo(100);
            assertThat(count("*")).isLessThan(3_000);
            assertThat(node.send("GET /api/v1/overview").body()).hasSizeLessThan(64 << 10);
            assertThat(page.text("#topics")).doesNotContain("device/54321");
            lookUp("device/54321");
            page.awaitText("#topic .keys", "device/54321");
            page.screenshot(Path.of("target/console-many-topics.png"));
            subscriptions.forEach(Subscription::close);
        }
    }

    @Test
    void saysWhenTheBrokerIsUnreachableAndRecoversByItself() throws IOException {
        try (Embedded node = Embedded.start("s3cret", builder -> {})) {
            URI url = node.admin().url();
            assertThat(node.send("GET /").head()).contains(" 401 ", "Basic realm");
            page.open("http://operator:s3cret@" + url.getAuthority());
            page.awaitText("#liveness", "Live");

            node.admin().close();
            page.awaitText("#notices", "unreachable");
            assertThat(page.text("#liveness")).isEqualTo("Offline");
            assertThat(page.text("#brokers")).contains("leader");
            page.screenshot(Path.of("target/console-unreachable.png"));

            AdminOptions same = new AdminOptions(url.getHost(), url.getPort(), "s3cret");
            try (AdminServer again = AdminServer.start(node.broker(), node.meters(), same)) {
                assertThat(again.url()).isEqualTo(url);
                page.awaitText("#liveness", "Live");
                assertThat(page.text("#notices")).isEmpty();
                page.click("#pause");
                page.awaitText("#liveness", "Paused");
            }
        }
    }

    /** The broker finds the threshold with Lambert's W, and the page draws the curve without it. */
    private static void assertTheThresholdPartsTheTopicsAndLiesOnTheCurve() {
        awaitTrue("""
                (() => {
                  const { cx, cy } = document.querySelector('.here');
                  const [x, y] = [cx.baseVal.value, cy.baseVal.value];
                  const heights = mode => [...document.querySelectorAll(`.dot.${mode} circle`)].map(dot => dot.cy.baseVal.value);
                  return document.querySelector('.curve').isPointInStroke(new DOMPoint(x, y))
                      && ['distributed', 'guarded'].every(mode => heights(mode).length > 0 && Math.max(...heights(mode)) < y)
                      && heights('aggregated').length > 40 && Math.min(...heights('aggregated')) > y - 3;
                })()""");
    }

    private static void takePictures() throws IOException {
        await().atMost(PATIENCE.plusSeconds(3L * REFRESHES))
                .pollInSameThread()
                .until(() -> isTrue("document.querySelector('#rates polyline')?.points.length >= " + REFRESHES));
        page.screenshot(Path.of("target/console.png"));
        Object light = background();
        prefer("dark");
        assertThat(background()).isNotEqualTo(light);
        page.screenshot(Path.of("target/console-dark.png"));
        prefer("light");
        resize(420, 2400);
        awaitTrue("document.documentElement.scrollWidth <= 420");
        page.screenshot(Path.of("target/console-narrow.png"));
        resize(1440, 1130);
    }

    /** A subscriber that takes one small message and then stalls. */
    private static Mqtt5BlockingClient neverAcknowledge(Embedded node, String clientId, String filter) {
        Mqtt5BlockingClient client = Mqtt5Client.builder()
                .identifier(clientId)
                .serverHost("127.0.0.1")
                .serverPort(node.mqttPort())
                .buildBlocking();
        client.toAsync().publishes(MqttGlobalPublishFilter.ALL, publish -> {}, true);
        client.connectWith()
                .restrictions()
                .receiveMaximum(1)
                .maximumPacketSize(1024)
                .applyRestrictions()
                .send();
        client.subscribeWith().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE).send();
        return client;
    }

    private static void lookUp(String topic) {
        press("/", "/", 191);
        page.call("Input.insertText", JsonObject.of("text", topic));
        press("Enter", "\r", 13);
    }

    private static void press(String key, String text, int code) {
        JsonObject event = JsonObject.of("key", key, "text", text, "windowsVirtualKeyCode", code);
        page.call("Input.dispatchKeyEvent", event.put("type", "keyDown"));
        page.call("Input.dispatchKeyEvent", event.put("type", "keyUp"));
    }

    private static void resize(int width, int height) {
        page.call(
                "Emulation.setDeviceMetricsOverride",
                JsonObject.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    private static void prefer(String scheme) {
        page.call(
                "Emulation.setEmulatedMedia",
                JsonObject.of(
                        "features", JsonArray.of(JsonObject.of("name", "prefers-color-scheme", "value", scheme))));
    }

    private static Object background() {
        return page.evaluate("getComputedStyle(document.body).backgroundColor");
    }

    private static int count(String selector) {
        return (Integer) page.evaluate("document.querySelectorAll(" + Json.encode(selector) + ").length");
    }

    private static void awaitCount(String selector, int expected) {
        eventually(() -> assertThat(count(selector)).as(selector).isEqualTo(expected));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE).pollInSameThread().untilAsserted(assertion);
    }

    private static boolean isTrue(String expression) {
        return Boolean.TRUE.equals(page.evaluate(expression));
    }

    private static void awaitTrue(String expression) {
        await(expression).atMost(PATIENCE).pollInSameThread().until(() -> isTrue(expression));
    }
}
