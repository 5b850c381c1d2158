package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.admin.RetainedAdmin;
import io.skipcast.node.admin.SessionQuery;
import io.skipcast.node.admin.SessionSearch;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.session.ClientInfo;
import io.skipcast.node.session.SessionDetail;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An operator finds and deletes sessions and retained messages, from a broker that does not hold them. */
class AdminTest {
    private final World world = new World(1).grow(3).replicate();
    private final Device publisher = new Device(world, "publisher", false).connect(world.broker(0));

    @Test
    void pagesHoldEachSessionOnceWithTheLargestBacklogFirst() {
        for (int i = 0; i < 30; i++) {
            Device device = new Device(world, "d" + (10 + i), true);
            device.user = i % 2 == 0 ? "even" : "odd";
            device.connect(world.broker(i % 3)).subscribe("t/" + i, 1);
            if (i < 20) {
                device.disconnect(true);
            }
        }
        world.scheduler.runFor(100);
        List.of(7, 7, 7, 3, 3, 11).forEach(i -> publisher.publish("t/" + i, "m"));

        List<String> all = ids(null, SessionQuery.State.ANY, false, 0);
        assertThat(all).hasSize(30).doesNotHaveDuplicates().startsWith("d17", "d13", "d21", "d10", "d11");
        assertThat(ids(null, SessionQuery.State.ANY, false, 1)).containsExactly("d17", "d13", "d21");
        assertThat(ids("even", SessionQuery.State.OFFLINE, false, 0)).hasSize(10);
        assertThat(ids(null, SessionQuery.State.CONNECTED, true, 0)).hasSize(11).contains("publisher");

        SessionDetail largest = find("d17").orElseThrow();
        assertThat(largest.broker()).isEqualTo("b1");
        assertThat(largest.client().queuedMessages()).isEqualTo(3);
        assertThat(largest.filters()).containsExactly(SubscribeOptions.to(Filter.parse("t/7"), 1));
    }

    @Test
    void aBrokersOwnPagesFollowTheIdsAndItsWorstBacklogsComeFirst() {
        for (int i : List.of(4, 1, 5, 2, 6, 3)) {
            Device device = new Device(world, "d" + i, true);
            device.receiveMaximum = 1;
            device.stalled = i != 6;
            device.connect(world.broker(1)).subscribe("t/" + i, 1);
            IntStream.rangeClosed(0, i).forEach(n -> publisher.publish("t/" + i, "m"));
        }
        world.scheduler.runFor(500);

        assertThat(world.broker(1).node.clients("d1", 3))
                .extracting(ClientInfo::clientId)
                .containsExactly("d2", "d3", "d4");
        List<ClientInfo> worst =
                world.broker(1).ask((admin, done) -> admin.sessions().backedUp(3, done));
        assertThat(worst).extracting(ClientInfo::clientId).containsExactly("d5", "d4", "d3");
    }

    @Test
    void aDeletedSessionStaysGoneWithItsRemnantsThroughACrash() {
        Device device = new Device(world, "d", true).connect(world.broker(1)).subscribe("t", 1);
        device.stalled = true;
        IntStream.range(0, 30).forEach(i -> publisher.publish("t", "m" + i));
        device.connect(world.broker(2));

        assertThat(delete("d")).isTrue();
        assertThat(device.dismissal()).isEqualTo(DisconnectReason.ADMINISTRATIVE);
        world.broker(2).kill();
        world.converge();

        assertThat(delete("d")).isFalse();
        device.inbox.clear();
        device.connect(world.broker(1));
        world.scheduler.runFor(1_000);
        assertThat(device.sessionPresent).isFalse();
        assertThat(device.inbox).isEmpty();
    }

    @Test
    void aDeletionGoesOnInTheNextView() {
        new Device(world, "d", true).connect(world.broker(2)).disconnect(true);
        world.scheduler.runFor(100);
        world.broker(2).kill();

        assertThat(delete("d")).isTrue();
        assertThat(find("d")).isEmpty();
    }

    @Test
    void aDisconnectedClientKeepsItsSession() {
        Device device = new Device(world, "d", true).connect(world.broker(2));

        assertThat(disconnect("d")).isTrue();
        assertThat(disconnect("d")).isFalse();
        assertThat(device.connect(world.broker(1)).sessionPresent).isTrue();
    }

    @Test
    void retainedMessagesAreDeletedByFilterAndNobodyIsTold() {
        IntStream.range(0, 40)
                .forEach(i -> publisher.publish(InternalMessage.of(i % 2 + "/" + i, "v".getBytes(UTF_8), 1, true)));
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(1)).subscribe("#", 1);
        world.await("the retained messages", () -> watcher.inbox.size() == 40);

        int deleted = 0;
        for (Optional<String> next = Optional.of(""); next.isPresent(); ) {
            String after = next.get();
            RetainedAdmin.Deletion page =
                    world.broker(2).ask((admin, done) -> admin.retained().delete("0/+", after, 7, done));
            deleted += page.deleted();
            next = page.resumeAfter();
        }

        RetainedPage left =
                world.broker(0).ask((admin, done) -> admin.retained().list("#", "", 100, done));
        assertThat(deleted).isEqualTo(20);
        assertThat(left.messages())
                .hasSize(20)
                .allMatch(message -> message.topic().startsWith("1/"));
        assertThat(watcher.inbox).hasSize(40);
    }

    private List<String> ids(String user, SessionQuery.State state, boolean withClean, long minBytes) {
        List<String> ids = new ArrayList<>();
        Optional<SessionQuery.Rank> after = Optional.empty();
        SessionSearch.Page page;
        do {
            SessionQuery query =
                    new SessionQuery(Optional.ofNullable(user), "", state, withClean, minBytes, after, 4, 0);
            page = world.broker(0).ask((admin, done) -> admin.search().list(query, done));
            assertThat(page.sessions()).hasSizeLessThanOrEqualTo(4);
            page.sessions().forEach(session -> ids.add(session.client().clientId()));
            after = page.next();
        } while (after.isPresent());
        assertThat(page.matched()).isEqualTo(ids.size());
        return ids;
    }

    private Optional<SessionDetail> find(String id) {
        return world.broker(0).ask((admin, done) -> admin.search().find(id, done));
    }

    private boolean delete(String id) {
        return world.broker(0).<Boolean>ask((admin, done) -> admin.sessions().delete(id, done));
    }

    private boolean disconnect(String id) {
        return world.broker(0).<Boolean>ask((admin, done) -> admin.sessions().disconnect(id, done));
    }
}
