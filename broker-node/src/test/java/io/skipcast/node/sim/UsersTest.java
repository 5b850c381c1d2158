package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.NodeOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.Will;
import io.skipcast.node.queue.UserLimits;
import io.skipcast.node.retained.RetainedOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rights that change, and one user's share, in a cluster. */
class UsersTest {
    private final World world = new World(3);

    /** Each is a client id and a topic. */
    private final Set<String> denied = new HashSet<>();

    @BeforeEach
    void applyDenials() {
        world.rights = new OfflineRights() {
            @Override
            public boolean mayRead(String clientId, String user, String topic) {
                return !denied.contains(clientId + " " + topic);
            }

            @Override
            public boolean mayWrite(String clientId, String user, String topic) {
                return mayRead(clientId, user, topic);
            }
        };
    }

    @Test
    void aCrashSetsOffOnlyTheWillsThatAreAllowed() {
        world.grow(3).replicate();
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(0)).subscribe("gone", 1);
        allowWill(withWill("revoked", 0), false);
        Device restored = withWill("restored", 0);
        allowWill(restored, false);
        allowWill(restored, true);
        withWill("denied since", 0);

        world.broker(1).kill();
        denied.add("denied since gone");
        world.converge().scheduler.runFor(1_000);

        assertThat(watcher.inbox).containsExactly("restored");
    }

    @Test
    void aDelayedWillNeedsItsRightWhenItIsDue() {
        world.grow(2);
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(0)).subscribe("gone", 1);
        withWill("revoked", 5).disconnect(false);
        withWill("allowed", 5).disconnect(false);
        world.scheduler.runFor(1_000);

        denied.add("revoked gone");
        world.scheduler.runFor(6_000);

        assertThat(watcher.inbox).containsExactly("allowed");
    }

    @Test
    void aGroupsMessagesGoToTheMembersThatMayReadThemWhereverTheyAre() {
        world.grow(3);
        List<Device> workers = IntStream.range(0, 3)
                .mapToObj(i -> new Device(world, "w" + i, true)
                        .connect(world.broker(i))
                        .subscribe("$share/g/#", 1))
                .toList();
        Device publisher = new Device(world, "publisher", false).connect(world.broker(0));
        workers.get(2).disconnect(true);
        world.scheduler.runFor(500);
        denied.addAll(List.of("w0 b", "w1 a", "w0 c", "w1 c", "w0 d", "w1 d", "w2 d"));

        for (String topic : List.of("a", "b", "c", "d")) {
            IntStream.range(0, 4)
                    .forEach(i -> assertThat(publisher.publish(topic, topic)).isEqualTo(PublishOutcome.ACCEPTED));
        }
        workers.get(2).connect(world.broker(2));
        world.scheduler.runFor(500);

        assertThat(workers).map(worker -> String.join("", worker.inbox)).containsExactly("aaaa", "bbbb", "cccc");
        assertThat(world.total(Drop.NOT_AUTHORIZED)).isEqualTo(4);
    }

    @Test
    void retainedWillsStayWithinTheShareOnTheBrokerThatKeepsThem() {
        limitStored(10_000);
        world.grow(3).replicate();
        // Only topics that another broker owns, so that nothing counts where the clients connect.
        List<String> topics = topicsOwnedElsewhere(20);
        List<DisconnectReason> refusals = new ArrayList<>();

        for (String topic : topics) {
            Device device = ann("d");
            device.will = serial -> new Will(kept(topic, 3_000), 0, Will.UNLIMITED);
            if (device.connect(world.broker(0)).online()) {
                device.disconnect(false);
            } else {
                refusals.add(device.dismissal());
            }
            world.scheduler.runFor(100);
        }

        assertThat(world.lives()).allMatch(life -> life.node.status().retainedMessages() <= 3);
        assertThat(refusals).hasSize(14).containsOnly(DisconnectReason.WILLS_FULL);
        Device again = ann("d");
        again.will = serial -> new Will(kept(topics.get(0), 3_000), 0, Will.UNLIMITED);
        assertThat(again.connect(world.broker(0)).online())
                .as("a will that replaces the user's own message")
                .isTrue();
    }

    @Test
    void aWillReachesSubscribersThoughThereIsNoRoomToRetainIt() {
        world.options = world.options.withRetained(new RetainedOptions(1_000, 1_000));
        world.grow(1);
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(0)).subscribe("gone", 1);
        Device device = ann("d");
        device.will = serial -> new Will(kept("gone", 3_000), 0, Will.UNLIMITED);

        device.connect(world.broker(0)).disconnect(false);
        world.scheduler.runFor(500);

        assertThat(watcher.inbox).hasSize(1);
    }

    @Test
    void aUserOverItsShareReplacesItsValuesWhileTheyLoad() {
        world.options = world.options.withStorage(World.storage(Long.MAX_VALUE / 2, 64_000, 20_000, 4));
        world.maxDelayMillis = 40;
        world.grow(3);
        int count = 4_000;
        Device writer = ann("writer").connect(world.broker(0));
        IntStream.range(0, count).forEach(i -> writer.post(kept("r/" + i, 1)));
        world.await("the writes", writer::idle).replicate();
        limitStored(1_000);
        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);
        world.machines.forEach(world::start);
        writer.connect(world.converge().broker(0));
        assertThat(world.lives().stream()
                        .mapToInt(life -> life.node.status().retainedMessages())
                        .sum())
                .isLessThan(count / 2);

        assertThat(writer.publish(kept("r/999", 1))).isEqualTo(PublishOutcome.ACCEPTED);
        assertThat(world.total(Count.REFUSED_USER_STORED)).isZero();
    }

    private List<String> topicsOwnedElsewhere(int count) {
        Device prober = new Device(world, "prober", false).connect(world.broker(0));
        List<String> topics = new ArrayList<>();
        for (int i = 0; topics.size() < count; i++) {
            prober.publish(kept("t/" + i, 1));
            if (world.broker(0).node.status().retainedMessages() == 0) {
                topics.add("t/" + i);
            }
            prober.publish(kept("t/" + i, 0));
        }
        return topics;
    }

    private void limitStored(long bytes) {
        NodeOptions old = world.options;
        long any = Long.MAX_VALUE;
        world.options = new NodeOptions(
                old.cluster(),
                old.routing(),
                old.sessions(),
                old.storage(),
                old.retained(),
                old.placement(),
                new UserLimits(any, any, bytes, any, any, any));
    }

    private Device ann(String clientId) {
        Device device = new Device(world, clientId, false);
        device.user = "ann";
        return device;
    }

    private Device withWill(String clientId, long delaySeconds) {
        Device device = new Device(world, clientId, true);
        device.will = serial ->
                new Will(InternalMessage.of("gone", clientId.getBytes(UTF_8), 1, false), delaySeconds, Will.UNLIMITED);
        return device.connect(world.broker(1));
    }

    private void allowWill(Device device, boolean allowed) {
        boolean[] stored = {false};
        device.connection.send(core -> core.allowWill(allowed, () -> stored[0] = true));
        world.await("the change to be stored", () -> stored[0]);
    }

    private static InternalMessage kept(String topic, int bytes) {
        return InternalMessage.of(topic, new byte[bytes], 1, true);
    }
}
