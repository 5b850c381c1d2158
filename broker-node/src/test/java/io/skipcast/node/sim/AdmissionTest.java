package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.history.ReplayOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Will;
import io.skipcast.node.session.SessionOptions;
import io.skipcast.node.stats.Count;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CONNECTs that compete for a client id, or wait too long. The deadline is shorter here than any eviction. */
class AdmissionTest {
    private static final long DEADLINE_MILLIS = 500;

    private final World world = new World(5);

    @BeforeEach
    void startThreeBrokers() {
        world.options = world.options.withSessions(new SessionOptions(
                100,
                100,
                100,
                Long.MAX_VALUE,
                Long.MAX_VALUE,
                DEADLINE_MILLIS,
                SessionOptions.Spreading.DEFAULTS,
                ReplayOptions.DEFAULTS));
        world.grow(3).replicate();
    }

    @ParameterizedTest
    @CsvSource({"true, 1", "false, 1", "true, 0"})
    void twoClientsThatShareAnIdAreAcceptedInTurnAndLoggedOnce(boolean persistent, int secondBroker) {
        int[] accepted = {0, 0};
        int[] refused = {0};

        String log = Logs.during(() -> {
            for (int i = 0; i < 2; i++) {
                int twin = i;
                Device device = new Device(world, "twin\n", persistent);
                device.will = serial -> will(0);
                device.observer = new Device.Observer() {
                    @Override
                    public void ended(Device same, SimulatedConnection connection, boolean goodbye) {
                        accepted[twin] += connection.attached ? 1 : 0;
                        refused[0] += connection.attached ? 0 : 1;
                        connection.closed = true;
                        world.scheduler.after(0.1, () -> device.dial(connection.life));
                    }
                };
                device.dial(world.broker(i * secondBroker));
            }
            world.scheduler.runFor(1_000);
        });

        assertThat(refused[0]).isZero();
        assertThat(accepted[0]).isGreaterThan(10).isBetween(accepted[1] - 1, accepted[1] + 1);
        assertThat(log.lines().filter(line -> line.contains("\"twin\\u000A\" is flapping")))
                .hasSize(1 + secondBroker);
    }

    @Test
    void aClaimThatABrokerDoesNotAnswerIsRefusedAndLeavesTheWillAndTheIdAsTheyWere() {
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(0)).subscribe("gone", 1);
        Device device = new Device(world, "c", true);
        device.will = serial -> will(4);
        device.connect(world.broker(1)).disconnect(false);
        world.scheduler.runFor(100);
        world.broker(2).freeze(1_000);

        device.connect(world.broker(0));

        assertThat(device.dismissal()).isEqualTo(DisconnectReason.TIMED_OUT);
        assertThat(world.total(Count.REFUSED_CONNACK_TIMEOUT)).isOne();
        world.scheduler.runFor(5_000);
        assertThat(watcher.inbox).containsExactly("will");
        assertThat(device.connect(world.broker(2)).sessionPresent).isTrue();
    }

    @Test
    void aConnectThatWaitsBehindAnotherHasItsOwnDeadline() {
        new Device(world, "c", true).connect(world.broker(1));
        world.machines.get(0).disk.hungUntilMillis = world.scheduler.millis() + 2_000;
        List<Device> devices = List.of(new Device(world, "c", true), new Device(world, "c", true));

        devices.forEach(device -> device.dial(world.broker(0)));
        world.scheduler.runFor(DEADLINE_MILLIS + 100);

        assertThat(devices).extracting(Device::dismissal).containsOnly(DisconnectReason.TIMED_OUT);
    }

    @Test
    void aConnectThatWaitsIsNotDisplacedByAnotherUsers() {
        List<Device> devices =
                List.of(new Device(world, "c", true), new Device(world, "c", true), new Device(world, "c", true));
        devices.get(2).user = "eve";
        world.machines.get(0).disk.hungUntilMillis = world.scheduler.millis() + 200;

        for (Device device : devices) {
            device.dial(world.broker(0));
            world.scheduler.runFor(20);
        }
        world.scheduler.runFor(DEADLINE_MILLIS);

        assertThat(devices.get(1).online()).isTrue();
        assertThat(devices.get(2).dismissal()).isEqualTo(DisconnectReason.NOT_OWNER);
    }

    /** The CONNECT asks for a session that ends with it, so a refusal that counted as its end would lose the backlog. */
    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1", "1, 0"})
    void aConnectThatADiskHoldsUpIsRefusedAndLosesNothing(int broker, int hungDisk) {
        Device device = new Device(world, "c", true).connect(world.broker(0)).subscribe("t", 1);
        device.disconnect(true);
        Device publisher = new Device(world, "p", false).connect(world.broker(2));
        publisher.publish("t", "before");
        world.machines.get(hungDisk).disk.hungUntilMillis = world.scheduler.millis() + 1_500;

        device.expirySeconds = 0;
        device.connect(world.broker(broker));

        assertThat(device.dismissal()).isEqualTo(DisconnectReason.TIMED_OUT);
        publisher.publish("t", "after");
        world.scheduler.runFor(1_500);
        assertThat(device.connect(world.broker(2)).sessionPresent).isTrue();
        world.scheduler.runFor(200);
        assertThat(device.inbox).containsExactly("before", "after");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRefusedConnectLeavesNoNewSession(int nextBroker) {
        world.machines.get(0).disk.hungUntilMillis = world.scheduler.millis() + 1_000;

        Device device = new Device(world, "c", true).connect(world.broker(0));

        assertThat(device.dismissal()).isEqualTo(DisconnectReason.TIMED_OUT);
        world.scheduler.runFor(1_000);
        assertThat(device.connect(world.broker(nextBroker)).online()).isTrue();
        assertThat(device.sessionPresent).isFalse();
    }

    private static Will will(long delaySeconds) {
        return new Will(
                InternalMessage.of("gone", "will".getBytes(StandardCharsets.UTF_8), 1, false),
                delaySeconds,
                Will.UNLIMITED);
    }
}
