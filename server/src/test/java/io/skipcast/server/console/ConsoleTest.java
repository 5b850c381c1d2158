package io.skipcast.server.console;

import static io.skipcast.server.console.ConsolePage.PATIENCE;
import static io.skipcast.server.console.ConsolePage.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Qos;
import io.skipcast.broker.Subscription;
import io.skipcast.broker.testing.Chromium;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Embedded;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The console in a real browser, against real brokers. The ordered tests share a cluster, which the last of them breaks. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
    /** How many refreshes the pictures in {@code target} wait for. More make longer lines. */
    private static final int REFRESHES = Integer.getInteger("console.refreshes", 2);

    private static Chromium browser;
    private static ConsolePage page;
    private static BusyCluster cluster;

    @BeforeAll
    static void start(@TempDir Path profile, @TempDir Path directory) throws IOException {
        browser = Chromium.start(profile);
        page = new ConsolePage(browser);
        cluster = new BusyCluster(directory);
    }

    @BeforeEach
    void sitAtADesk() {
        page.useDesktop();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
        }
        if (cluster != null) {
            cluster.close();
        }
    }

    @AfterEach
    void nothingWentWrongInThePage() {
        assertThat(browser.evaluate("document.body.innerHTML").toString())
                .doesNotContain("NaN", "undefined", "Infinity", "[object");
        assertThat(browser.errors()).isEmpty();
        browser.open("about:blank");
    }

    @Test
    @Order(1)
    void showsABusyCluster() throws IOException {
        Embedded node = cluster.node("a");
        Mqtt5BlockingClient slow = neverAcknowledge(cluster.node("b"), "stadium-display-7", "telemetry/#");
        node.broker().publish("telemetry/dump", new byte[4096], Qos.AT_LEAST_ONCE);
        page.open(node.admin().url());

        browser.awaitText("#brokers", "leader");
        page.awaitCount("#brokers tbody .good", 3);
        page.awaitCount("#election .node", 3);
        assertThat(page.count("#election .edge"))
                .isEqualTo(node.broker().cluster().election().edges());
        page.awaitCount("#placement .dot.distributed", 1);
        assertTheThresholdPartsTheTopicsAndLiesOnTheCurve();
        page.awaitTrue("document.querySelector('#topics .bar')?.textContent === '500 on a, 501 on b, 501 on c'");
        assertThat(browser.text("#topics tbody tr")).contains("scores/match-1", "distributed");
        browser.click("#topics tbody a");
        eventually(() -> {
            assertThat(browser.text("#topic .keys")).contains("publisher", "scores/#", "scores/+", "scores/match-1");
            assertThat(browser.evaluate("document.querySelector('#topic .drawing')?.ariaLabel"))
                    .isIn("a to b, a to c", "a to c, a to b");
        });
        browser.awaitText("#clients", "stadium-display-7");
        browser.awaitText("#drops", "too large for client");
        browser.awaitText("#kafka", "running");
        browser.awaitText("[data-key=p99Nanos] p", "s");
        page.awaitTrue("parseInt(document.querySelector('[data-key=deliveries] p').innerText) > 0");
        takePictures();
        slow.disconnect();
        cluster.stopTraffic();
    }

    @Test
    @Order(2)
    void aClientThatStallsOnOneBrokerIsFoundAndDisconnectedFromAnother() {
        Embedded home = cluster.node("c");
        Mqtt5BlockingClient stalled = neverAcknowledge(home, "kiosk-12", "kiosk/#");
        publish(home, "kiosk/1", 2, Qos.AT_LEAST_ONCE);
        publish(home, "kiosk/1", 1_200, Qos.AT_MOST_ONCE);
        page.open(cluster.node("b").admin().url() + "/#clients=dropping");

        page.awaitWords("#clients [data-key=kiosk-12]", "kiosk-12 c connected");
        browser.click("#clients [data-key=kiosk-12] a");
        eventually(() -> {
            long dropped = home.send("GET /api/v1/drops")
                    .json()
                    .at("/dropped/client_queue_full")
                    .asLong();
            JsonNode listed = Cli.run(
                            "clients",
                            "show",
                            "kiosk-12",
                            "--json",
                            "--admin",
                            home.admin().url())
                    .json();
            assertThat(dropped).isPositive();
            assertThat(listed.path("queuedMessages").asLong() + dropped).isEqualTo(1_201);
            assertThat(page.words("#drops")).contains("client queue full c " + dropped);
            assertThat(page.words("#client"))
                    .contains(
                            "Broker c",
                            "kiosk/#",
                            "Waiting " + listed.path("queuedMessages") + " messages",
                            "Size " + Math.round(listed.path("queuedBytes").asDouble() / 1024) + " KiB",
                            "Dropped: client queue full " + dropped);
        });

        browser.click("[data-action=propose][value=disconnect]");

        // Enter alone must not be enough, so the focus is on Cancel.
        page.pressEnter();
        page.awaitCount(".confirm", 0);
        assertThat(stalled.getState().isConnected()).isTrue();
        browser.click("[data-action=propose][value=disconnect]");
        browser.click("[data-action=confirm]");
        page.awaitWords("#client", "The client was disconnected.", "No broker has a session with this id.");
        eventually(() -> assertThat(stalled.getState().isConnected()).isFalse());
    }

    @Test
    @Order(3)
    void everyKindOfSubscriptionCountsAndAnOfflineBacklogShows() {
        List<Mqtt5BlockingClient> clients = List.of(
                subscriber("a", "by-wildcard", "doors/+"),
                subscriber("b", "worker", "$share/crew/doors/#"),
                subscriber("c", "by-second-filter", "windows/1", "doors/7"));
        subscriber("c", "van-away", "doors/7").disconnect();
        subscriber("b", "worker-away", "$share/crew/doors/#").disconnect();
        publish(cluster.node("a"), "doors/7", 3, Qos.AT_LEAST_ONCE);
        page.open(cluster.node("a").admin().url() + "/#topic=doors/7&clients=offline");

        page.awaitWords(
                "#topic .subscriptions",
                "It matches 5 subscriptions.",
                "a 1 b 2 c 2",
                "By name 2 Wildcard 1 Shared 2 Of these, offline 2");
        page.awaitWords("#clients tbody tr", "van-away c offline – 3 ");

        browser.type("#find", "by-s");
        eventually(() -> assertThat(page.words("#clients tbody"))
                .startsWith("by-second-filter c")
                .doesNotContain("van"));
        browser.click("#clients .tabs a");
        page.awaitWords("#clients", "van-away");
        browser.click("#clients [data-key=van-away] a");
        page.awaitWords("#client", "Waiting 3 messages", "It expires at");
        browser.click("[data-action=propose][value=delete]");
        browser.click("[data-action=confirm]");
        page.awaitWords("#client", "The session was deleted.", "No broker has a session with this id.");
        clients.forEach(Mqtt5BlockingClient::disconnect);
    }

    @Test
    @Order(4)
    void aLostLeaderIsNamedOnEveryPageAndABrokerSaysThatItHasStoppedServing() throws IOException {
        List<String> oldestFirst = cluster.node("a").broker().cluster().brokers().stream()
                .map(ClusterStatus.Member::name)
                .toList();
        String leader = oldestFirst.get(0);
        String next = oldestFirst.get(1);
        String last = oldestFirst.get(2);
        page.open(cluster.node(last).admin().url());
        page.awaitWords("#brokers", leader + "leader");

        cluster.crash(leader);
        page.awaitWords("#notices", "Broker " + leader + " was lost at");
        eventually(() -> assertThat(cluster.node(next).broker().isReady()).isTrue());
        page.open(cluster.node(next).admin().url());
        page.awaitWords("#notices", "Broker " + leader + " was lost at", "and has not come back.");
        page.awaitWords("#brokers", leader + " lost", next + "leader");
        assertThat(Cli.run("status", "--admin", cluster.node(next).admin().url())
                        .output())
                .containsPattern("(?m)^" + leader + " +lost$");
        page.awaitWords("#events li:nth-child(1)", "Broker " + next + " became the leader.");
        page.awaitWords("#events li:nth-child(2)", "Broker " + leader + " was lost.");
        browser.screenshot(Path.of("target/console-lost.png"));
        browser.click("[data-action=dismiss]");
        page.reload();
        page.awaitWords("#events", "was lost.");
        eventually(() -> assertThat(page.words("#notices")).isEmpty());

        // The younger of two has no majority alone.
        page.open(cluster.node(last).admin().url());
        cluster.crash(next);
        page.awaitWords(
                "#notices",
                "Broker " + last
                        + " has stopped serving. It acknowledges no publish while it waits for a majority of view");
        assertThat(page.words("#liveness")).isEqualTo("Not serving");
        assertThat(page.count("#brokers .good")).isZero();
        assertThat(page.words("#clients")).contains("not serving");

        page.open(cluster.node(next).admin().url());
        page.awaitWords("#notices", "Broker " + next + " has stopped serving, and must be started again.");
    }

    @Test
    void anIdleBrokerShowsNoPublishesAndNoTopicOverTheThreshold() throws IOException {
        try (Embedded node = Embedded.start(
                null,
                builder -> builder.set("monitoring.sys-interval", "1s")
                        .set("placement.interval", "500ms")
                        .set("placement.hop-latency", "1ms")
                        .set("placement.subscriber-cost", "20us"))) {
            node.broker().subscribe("$SYS/brokers/a/#", message -> {});
            page.open(node.admin().url());

            page.awaitTrue("parseInt(document.querySelector('[data-key=deliveries] p')?.innerText) > 0");
            assertThat(page.words("[data-key=publishes] p")).isEqualTo("0/s");

            page.awaitWords("#placement", "p* = ");
            page.lookUp("used/by/nobody");
            page.awaitWords("#topic", "used/by/nobody", "Nobody subscribes to it.");
            assertThat(page.words("#topic")).doesNotContain("threshold", "guarded");

            assertThat(node.send("GET /api/v1/placement?topic=used/by/nobody")
                            .json()
                            .path("decidedBy")
                            .asText())
                    .isEqualTo("threshold");
        }
    }

    @Test
    void longNamesAreReadInFullByTouchAndByKeyboard() {
        String clientId = "sensor-" + "0123456789".repeat(40) + "-end";
        String topic = "plant/" + "abcdefghij".repeat(90) + "/end";
        try (Embedded node = Embedded.start(null, builder -> {})) {
            Mqtt5BlockingClient client = neverAcknowledge(node, clientId, topic);
            page.usePhone(800);
            page.open(node.admin().url() + "/#clients=all&topic=other");

            page.awaitWords("#topics", "plant/");
            page.tap("#clients tbody a");
            page.awaitWords("#client", clientId, topic);

            page.tap("#topics tbody a");
            page.awaitWords("#topic h2", topic);
            page.awaitWords("#topic .keys", topic);
            page.assertFitsThePhone();

            page.press("Tab", "", 9);
            page.press("End", "", 35);
            page.awaitTrue("(({ scrollTop, clientHeight, scrollHeight }) => scrollTop > 0"
                    + " && scrollTop + clientHeight >= scrollHeight - 1)(document.querySelector('#topic .whole'))");
            client.disconnect();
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
            page.open(node.admin().url());
            browser.awaitText("#clients", clientId);
            browser.awaitText("#topics tbody tr:nth-child(2)", shown);
            browser.awaitText("#topic h2", "__proto__");

            browser.evaluate("document.querySelector('#topics tbody a').focus()");
            page.press("Tab", "", 9);
            // Its row moves to the top while it has the focus.
            IntStream.range(0, 2).forEach(i -> node.broker().subscribe(topic, message -> {}));
            browser.awaitText("#topics tbody tr", shown);
            page.pressEnter();

            browser.awaitText("#topic .keys", shown);
            assertThat(browser.text("#topic h2")).contains(shown);
            browser.click("#clients tbody a");
            page.awaitWords("#client", clientId, shown);
            assertThat(page.count("main img, main script, main b")).isZero();
            page.lookUp("a/#");
            browser.awaitText("#topic", "Cannot show it");
            browser.evaluate("history.back()");
            browser.awaitText("#topic .keys", shown);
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
            page.open(node.admin().url());

            browser.awaitText("#brokers", "100,000");
            assertThat(page.count("#topics tbody tr")).isEqualTo(100);
            assertThat(page.count("#placement .dot")).isEqualTo(100);
            assertThat(page.count("*")).isLessThan(3_000);
            assertThat(node.send("GET /api/v1/overview").body()).hasSizeLessThan(64 << 10);
            assertThat(browser.text("#topics")).doesNotContain("device/54321");
            page.lookUp("device/54321");
            browser.awaitText("#topic .keys", "device/54321");
            browser.screenshot(Path.of("target/console-many-topics.png"));
            subscriptions.forEach(Subscription::close);
        }
    }

    @Test
    void signsInAndSaysWhatIsWrongWithAToken() throws IOException {
        try (Embedded node = Embedded.start("s3cret", builder -> {})) {
            URI url = node.admin().url();
            page.open(url);
            page.awaitTrue("document.activeElement?.id === 'token'");
            assertThat(page.words("body")).contains("needs its admin token").doesNotContain("Brokers", "{");
            for (String wrong : List.of("s3cre", "s\u20accret")) {
                page.signIn(wrong);
                page.awaitWords("#refusal", "That is not this broker");
            }
            browser.screenshot(Path.of("target/console-sign-in.png"));

            page.signIn(" s3cret ");
            page.awaitWords("#brokers", "leader");
            page.reload();
            page.awaitWords("#brokers", "leader");
            assertThat(browser.evaluate("location.href + document.cookie + JSON.stringify(localStorage)")
                            .toString())
                    .doesNotContain("s3cret");

            node.admin().close();
            AdminOptions changed = new AdminOptions(url.getHost(), url.getPort(), "n3w");
            try (AdminServer again = AdminServer.start(node.broker(), node.meters(), changed)) {
                assertThat(again.url()).isEqualTo(url);
                page.awaitWords("#refusal", "no longer accepts your token");
                page.signIn("n3w");
                page.awaitWords("body", "Sign out");
                browser.click("#sign-out");
                await().atMost(PATIENCE)
                        .pollInSameThread()
                        .ignoreExceptions()
                        .untilAsserted(() -> assertThat(page.words("body"))
                                .contains("needs its admin token")
                                .doesNotContain("no longer"));
            }
        }
    }

    @Test
    void saysWhenTheBrokerIsUnreachableAndRecoversByItself() throws IOException {
        try (Embedded node = Embedded.start(null, builder -> {})) {
            URI url = node.admin().url();
            page.open(url);
            browser.awaitText("#liveness", "Live");
            browser.awaitText("#brokers", "leader");

            node.admin().close();
            browser.awaitText("#notices", "Broker a is unreachable, and may have stopped serving");
            assertThat(browser.text("#liveness")).isEqualTo("Offline");
            assertThat(browser.text("#brokers")).contains("leader");
            browser.screenshot(Path.of("target/console-unreachable.png"));

            AdminOptions same = new AdminOptions(url.getHost(), url.getPort(), null);
            try (AdminServer again = AdminServer.start(node.broker(), node.meters(), same)) {
                assertThat(again.url()).isEqualTo(url);
                browser.awaitText("#liveness", "Live");
                // Figures that were cut off halfway are missing until the next refresh.
                eventually(() -> assertThat(browser.text("#notices")).isEmpty());
                browser.click("#pause");
                browser.awaitText("#liveness", "Paused");
            }
        }
    }

    /** The broker finds the threshold with Lambert's W, and the page draws the curve without it. */
    private static void assertTheThresholdPartsTheTopicsAndLiesOnTheCurve() {
        page.awaitTrue("""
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
                .until(() -> page.isTrue("document.querySelector('#rates polyline')?.points.length >= " + REFRESHES));
        browser.evaluate("document.activeElement.blur()");
        browser.screenshot(Path.of("target/console.png"));
        Object light = background();
        page.prefer("dark");
        assertThat(background()).isNotEqualTo(light);
        browser.screenshot(Path.of("target/console-dark.png"));
        page.prefer("light");
        page.usePhone(3600);
        page.assertFitsThePhone();
        browser.screenshot(Path.of("target/console-narrow.png"));
    }

    private static void publish(Embedded node, String topic, int messages, Qos qos) {
        IntStream.range(0, messages)
                .mapToObj(i -> node.broker().publish(topic, new byte[900], qos).toCompletableFuture())
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Its session is persistent, and it subscribes to the filters in their order. */
    private static Mqtt5BlockingClient subscriber(String broker, String clientId, String... filters) {
        Mqtt5BlockingClient client = client(cluster.node(broker), clientId);
        client.connectWith().sessionExpiryInterval(3_600).send();
        for (String filter : filters) {
            client.subscribeWith()
                    .topicFilter(filter)
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .send();
        }
        return client;
    }

    private static Mqtt5BlockingClient client(Embedded node, String clientId) {
        return Mqtt5Client.builder()
                .identifier(clientId)
                .serverHost("127.0.0.1")
                .serverPort(node.mqttPort())
                .buildBlocking();
    }

    /** A subscriber that takes one small message and then stalls. */
    private static Mqtt5BlockingClient neverAcknowledge(Embedded node, String clientId, String filter) {
        Mqtt5BlockingClient client = client(node, clientId);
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

    private static Object background() {
        return browser.evaluate("getComputedStyle(document.body).backgroundColor");
    }
}
