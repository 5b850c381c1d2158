package io.skipcast.client;

import static io.skipcast.client.Fixtures.address;
import static io.skipcast.client.Fixtures.assertFails;
import static io.skipcast.client.Fixtures.client;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.skipcast.broker.Broker;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.client.ClientException.Reason;
import io.skipcast.client.ReconnectPolicy.Attempt;
import io.skipcast.client.ReconnectPolicy.Wish;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectTest {
    private static final Address A = new Address(Address.Scheme.MQTT, "a", 1, "");
    private static final Address B = new Address(Address.Scheme.MQTT, "b", 1, "");

    @ParameterizedTest
    @ValueSource(ints = {0x9C, 0x9D})
    void followsARedirect(int reasonCode) throws IOException {
        try (Broker broker = Fixtures.broker(0).start();
                Signpost first = new Signpost(reasonCode);
                Signpost second = new Signpost(reasonCode)) {
            first.reference = second.address();
            second.reference = address(broker);
            try (SkipcastClient client = client(first.address())
                    .subscribe("news/#", Qos.AT_LEAST_ONCE, message -> {})
                    .subscribe("scores", Qos.AT_LEAST_ONCE, message -> {})
                    .connect()) {
                assertThat(client.broker()).contains(address(broker));
                assertThat(first.asked).containsExactly("place");
                assertThat(second.asked).containsExactly("place stay");
            }
        }
    }

    @Test
    void asksToStayOnceATargetHasFailed() throws IOException {
        try (Broker broker = Fixtures.broker(0).start();
                Signpost signpost = new Signpost(0x9C)) {
            signpost.reference = "127.0.0.1:" + TestCluster.freePort();
            CompletionStage<SkipcastClient> connecting =
                    client(signpost.address()).placeBy("scores").connectAsync();
            eventually().until(() -> signpost.asked.size() > 1);
            signpost.reference = address(broker);
            join(connecting).close();
            assertThat(signpost.asked).startsWith("place", "place stay");
        }
    }

    @Test
    void optsOutRatherThanGoToAHostThatIsNotAllowed() throws IOException {
        try (Broker broker = Fixtures.broker(0).start();
                Signpost signpost = new Signpost(0x9C)) {
            signpost.reference = "127.0.0.2:" + TestCluster.freePort();
            CompletionStage<SkipcastClient> connecting =
                    client(signpost.address()).placeBy("scores").connectAsync();
            eventually().until(() -> signpost.asked.size() > 1);
            signpost.reference = address(broker);
            join(connecting).close();
            assertThat(signpost.asked).startsWith("place", "plain");
        }
    }

    @Test
    void namesTheLastCauseWhenItGivesUp() {
        String nobody = "127.0.0.1:" + TestCluster.freePort();
        assertFails(
                Reason.UNAVAILABLE,
                nobody,
                () -> client(nobody).timeout(Duration.ofMillis(500)).connect());
    }

    @Test
    void findsTheBootstrapAddressThatWorks() {
        try (Broker broker = Fixtures.broker(0).start()) {
            String list = "127.0.0.1:" + TestCluster.freePort() + " , " + address(broker) + ",";
            for (int i = 0; i < 8; i++) {
                try (SkipcastClient client = client(list).connect()) {
                    assertThat(client.broker()).contains(address(broker));
                }
            }
        }
    }

    @Test
    void backsOffAfterTheHopLimitEvenIfEachHopConnects() {
        ReconnectPolicy reconnectPolicy = reconnectPolicy(1);
        for (int hop = 1; hop <= 3; hop++) {
            assertThat(reconnectPolicy.redirected("c:" + hop, 0))
                    .isEqualTo(new Attempt(new Address(Address.Scheme.MQTT, "c", hop, ""), Wish.STAY, 0));
            reconnectPolicy.connected(0);
        }
        Attempt fourth = reconnectPolicy.redirected("c:4", 0);
        assertThat(fourth.address()).isIn(A, B);
        assertThat(fourth.delayMillis()).isPositive();
    }

    @Test
    void followsAnyNumberOfMovesBetweenSteadyConnections() {
        ReconnectPolicy reconnectPolicy = reconnectPolicy(1);
        for (int move = 0; move < 20; move++) {
            reconnectPolicy.connected(0);
            assertThat(reconnectPolicy.redirected("d:1 [bad c:2", ReconnectPolicy.STEADY_MILLIS))
                    .isEqualTo(new Attempt(new Address(Address.Scheme.MQTT, "c", 2, ""), Wish.STAY, 0));
        }
    }

    @Test
    void spreadsItsRetriesBelowACeilingThatDoubles() {
        List<ReconnectPolicy> crowd =
                LongStream.range(0, 200).mapToObj(RedirectTest::reconnectPolicy).toList();
        for (long ceiling : List.of(100, 200, 400, 500, 500)) {
            LongSummaryStatistics delays =
                    crowd.stream().mapToLong(one -> one.failed(0).delayMillis()).summaryStatistics();
            assertThat(delays.getMin()).isBetween(1L, ceiling / 10);
            assertThat(delays.getMax()).isBetween(ceiling * 9 / 10, ceiling);
        }
    }

    @Test
    void goesRoundTheBootstrapAddressesAndAsksToBePlacedAfterABreak() {
        ReconnectPolicy reconnectPolicy = reconnectPolicy(1);
        reconnectPolicy.redirected("c:1", 0);
        reconnectPolicy.connected(0);
        List<Attempt> attempts = new ArrayList<>(List.of(reconnectPolicy.failed(0), reconnectPolicy.failed(0)));
        assertThat(attempts).extracting(Attempt::address).containsExactlyInAnyOrder(A, B);
        assertThat(attempts).extracting(Attempt::wish).containsOnly(Wish.PLACE_ME);
    }

    @ParameterizedTest
    @CsvSource({
        "' *.Example.com ', b.example.com, true",
        "*.example.com, badexample.com, false",
        "*.example.com, example.com, false",
        "10.1.0.0/16, 10.1.200.3, true",
        "10.1.0.0/16, 10.2.0.3, false",
        "10.1.0.0/16, 10.1.0.3.example.com, false",
        "10.1.0.0/16, 010.1.0.3, false",
        "fd00::/8, fd12::1, true",
        "fd00::/8, 10.1.0.3, false",
        "localhost, 127.0.0.1, true",
        "*, anything, true"
    })
    void matchesAllowedHosts(String pattern, String host, boolean allowed) {
        assertThat(new AllowedHosts(List.of(), List.of(pattern)).contains(host)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "http://a", "mqtt://a/b", "a/b", "ws://a/b c", "a:0", "a:65536", "a b", "::1", "a:x"})
    void refusesABadAddress(String address) {
        assertThatIllegalArgumentException().isThrownBy(() -> SkipcastClient.builder(address));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a*", "a:1883", "10.0.0.0/33", "name/8"})
    void refusesABadPattern(String pattern) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SkipcastClient.builder("[::1]:1883").allowHosts(pattern));
    }

    @ParameterizedTest
    @CsvSource({
        "A, MQTT, a:1883",
        "MQTT://a/, MQTT, a:1883",
        "mqtts://[::1], MQTTS, [::1]:8883",
        "ws://a:8083, WS, ws://a:8083/mqtt",
        "wss://A/Edge/b, WSS, wss://a:443/Edge/b"
    })
    void readsAnAddress(String text, Address.Scheme scheme, String shown) {
        assertThat(Address.parse(text, false))
                .hasToString(shown)
                .extracting(Address::scheme)
                .isEqualTo(scheme);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mqtt://ann:hunter2@a", "wss://a/mqtt?token=hunter2"})
    void refusesASecretInAnAddressWithoutShowingIt(String address) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SkipcastClient.builder(address))
                .withMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "wss://a, wss://c/mqtt, STAY",
        "wss://a, ws://c/mqtt, NONE",
        "wss://a, c:8883, NONE",
        "wss://a, wss://d/mqtt, NONE",
        "mqtts://a, c:8883, STAY",
        "mqtts://a, mqtt://c, NONE"
    })
    void aRedirectKeepsTheScheme(String start, String reference, Wish wish) {
        List<Address> bootstrap = List.of(Address.parse(start, false));
        Attempt next = new ReconnectPolicy(
                        new ReconnectPolicy.Rules(bootstrap, new AllowedHosts(bootstrap, List.of("c")), 3, 100, 500),
                        new SplittableRandom(1))
                .redirected(reference, 0);
        assertThat(next.wish()).isEqualTo(wish);
        assertThat(next.address().scheme()).isEqualTo(bootstrap.get(0).scheme());
    }

    private static ReconnectPolicy reconnectPolicy(long seed) {
        List<Address> bootstrap = List.of(A, B);
        return new ReconnectPolicy(
                new ReconnectPolicy.Rules(bootstrap, new AllowedHosts(bootstrap, List.of("c")), 3, 100, 500),
                new SplittableRandom(seed));
    }
}
