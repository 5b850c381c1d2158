package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.stats.Count;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Where payloads and lookups go. */
class RoutingTest {
    private final World world = new World(2).grow(8);
    private final Device publisher = new Device(world, "publisher", false).connect(world.broker(0));

    @Test
    void aPayloadVisitsOnlyBrokersWithAMatchingSubscriber() {
        Set<String> visited = tap("secret");
        List<Device> subscribers =
                List.of(subscriber(2, "a/b"), subscriber(3, "a/#"), subscriber(5, "+/b"), subscriber(7, "#"));
        subscriber(4, "a/c");

        publisher.publish("a/b", "secret");

        assertThat(visited).containsExactlyInAnyOrder("b2", "b3", "b5", "b7");
        assertThat(subscribers).allMatch(subscriber -> subscriber.inbox.equals(List.of("secret")));
    }

    @Test
    void aPayloadWithNoSubscriberGoesNowhere() {
        Set<String> visited = tap("secret");

        assertThat(publisher.publish("a/b", "secret")).isEqualTo(PublishOutcome.ACCEPTED);

        assertThat(visited).isEmpty();
    }

    @Test
    void theOriginSendsTwoCopiesHoweverManyBrokersWantTheMessage() {
        IntStream.range(1, 8).forEach(broker -> subscriber(broker, "t"));

        publisher.publish("t", "m");

        assertThat(world.broker(0).stats.get(Count.LINK_MESSAGES_SENT)).isEqualTo(2);
        assertThat(world.total(Count.LINK_MESSAGES_SENT)).isEqualTo(7);
    }

    @Test
    void aHotTopicNeedsNoLookupAndStillFindsANewSubscriber() {
        long lookups = warm("t");

        Device late = subscriber(3, "+");
        publisher.publish("t", "m");

        assertThat(late.inbox).containsExactly("m");
        assertThat(world.total(Count.ROUTE_LOOKUPS)).isEqualTo(lookups);
    }

    @Test
    void aBrokerStopsGettingATopicSoonAfterItsLastSubscriberLeaves() {
        Device subscriber = subscriber(3, "t");
        warm("t");
        subscriber.disconnect(true);
        world.scheduler.runFor(RoutingOptions.DEFAULTS.lingerMillis() + 1_000);
        Set<String> visited = tap("secret");

        publisher.publish("t", "secret");

        assertThat(visited).isEmpty();
        assertThat(world.broker(3).node.status().overlayKeys()).isZero();
    }

    @Test
    void aBusyPrefixIsCachedWholeWithItsAbsences() {
        Device early = subscriber(2, "user/500/inbox");
        IntStream.range(0, 100).forEach(user -> publisher.publish("user/" + user + "/inbox", "warm"));
        long lookups = world.total(Count.ROUTE_LOOKUPS);

        Device late = subscriber(3, "user/501/#");
        IntStream.range(500, 503).forEach(user -> publisher.publish("user/" + user + "/inbox", "for " + user));

        assertThat(early.inbox).containsExactly("for 500");
        assertThat(late.inbox).containsExactly("for 501");
        assertThat(world.total(Count.ROUTE_LOOKUPS)).isEqualTo(lookups);
    }

    @Test
    void aBrokerHoldsOneKeyForEachDistinctFilter() {
        subscriber(1, "a").subscribe("b/#", 1);
        new Device(world, "second", false).connect(world.broker(1)).subscribe("a", 0);

        assertThat(world.lives())
                .extracting(life -> life.node.status().overlayKeys())
                .containsExactly(0, 2, 0, 0, 0, 0, 0, 0);
    }

    @Test
    void aSharedSubscriptionPrefersMembersThatAreOnline() {
        Device away = new Device(world, "away", true).connect(world.broker(1)).subscribe("$share/g/t", 1);
        List<Device> present = List.of(subscriber(2, "$share/g/t"), subscriber(3, "$share/g/t"));
        away.disconnect(true);
        world.scheduler.runFor(100);

        IntStream.range(0, 10).forEach(i -> publisher.publish("t", "m" + i));

        assertThat(present).allMatch(member -> member.inbox.size() == 5);
    }

    private Device subscriber(int broker, String filter) {
        return new Device(world, "on" + broker, false)
                .connect(world.broker(broker))
                .subscribe(filter, 1);
    }

    /** Makes a topic hot, and returns the lookups so far. */
    private long warm(String topic) {
        publisher.publish(topic, "warm");
        publisher.publish(topic, "warm");
        world.scheduler.runFor(500);
        return world.total(Count.ROUTE_LOOKUPS);
    }

    private Set<String> tap(String payload) {
        Set<String> visited = new TreeSet<>();
        world.links.tap = (to, frame) -> {
            if (new String(frame, StandardCharsets.ISO_8859_1).contains(payload)) {
                visited.add(to.machine.name);
            }
        };
        return visited;
    }
}
