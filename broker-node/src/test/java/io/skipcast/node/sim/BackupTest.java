package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.admin.Backup;
import io.skipcast.node.admin.BackupPart;
import io.skipcast.node.admin.Restore;
import io.skipcast.node.backlog.QueuedMessage;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Restored;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.session.SessionImage;
import io.skipcast.node.stats.Count;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backups of a cluster that serves, restored into clusters of other sizes. */
class BackupTest {
    private static final int SESSIONS = 40;
    private static final int RETAINED = 100;

    private final List<String> published = new ArrayList<>();
    private World source;
    private Device publisher;
    private List<Device> devices;

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 4"})
    void allThatWaitedAtTheStartComesBackInOrderThoughSessionsMoveAndABrokerDies(int seed, int targetSize) {
        fill(seed);
        Backup backup = source.broker(0).ask((admin, done) -> done.accept(admin.newBackup()));
        List<BackupPart> parts = new ArrayList<>(List.of(next(backup)));
        publisher.publish("t", "too late");
        while (!(parts.get(parts.size() - 1) instanceof BackupPart.End)) {
            devices.stream().filter(device -> source.scheduler.chance(0.3)).forEach(this::moveSoon);
            if (parts.size() == seed) {
                source.broker(2).kill();
            }
            parts.add(next(backup));
        }

        World target = new World(seed).grow(targetSize);
        assertThat(restore(target, parts))
                .isEqualTo(new Restore.Progress(new Restored(SESSIONS, 0, 0, ""), new Restored(RETAINED, 0, 0, "")));
        List.copyOf(target.lives()).forEach(SimulatedBroker::kill);
        target.machines.forEach(target::start);
        target.converge();

        new Device(target, "publisher", false).connect(target.broker(0)).publish("t", "live");
        published.add("live");
        assertThatEachGets(target, published);
        Device watcher =
                new Device(target, "watcher", false).connect(target.broker(0)).subscribe("r/#", 1);
        target.await("the retained messages", () -> watcher.inbox.size() == RETAINED);
    }

    @Test
    void aRestoreThatWasCutShortIsFinishedByTheNextAndOverwritesNothing() {
        fill(1);
        List<BackupPart> parts = backUp();
        World target = new World(1).grow(2);
        Device other = new Device(target, "other", false).connect(target.broker(0));
        other.publish(InternalMessage.of("r/0", "newer".getBytes(UTF_8), 1, true));

        assertThat(restore(target, parts.subList(0, 4)).sessions()).isEqualTo(Restored.NOTHING);
        assertThat(restore(target, parts).retained()).isEqualTo(new Restored(RETAINED - 1, 1, 0, ""));
        assertThat(restore(target, parts).sessions()).isEqualTo(new Restored(0, SESSIONS, 0, ""));

        target.scheduler.runFor(125_000);
        assertThatEachGets(target, published);
        other.subscribe("r/0", 1);
        target.await("the retained message", () -> other.inbox.equals(List.of("newer")));
    }

    @Test
    void whatAClientHasAcknowledgedIsLeftOutAndASharedMessageIsSavedOnce() {
        source = new World(1).grow(1);
        publisher = new Device(source, "publisher", false).connect(source.broker(0));
        devices = IntStream.range(0, 3)
                .mapToObj(i -> new Device(source, "d" + i, true)
                        .connect(source.broker(0))
                        .subscribe("t", 1))
                .toList();
        publisher.publish("t", "taken");
        source.scheduler.runFor(500);
        devices.get(1).stalled = true;
        devices.get(2).disconnect(true);
        source.scheduler.runFor(100);
        publisher.publish("t", "waits");
        source.scheduler.runFor(500);

        assertThat(messages(backUp())).singleElement().satisfies(queued -> {
            assertThat(queued.message().payload()).asString().isEqualTo("waits");
            assertThat(queued.takers().get(0).sessions()).hasSize(2);
        });
    }

    @Test
    void aValueThatReplacesAWaitingOneMeanwhileIsSavedInItsPlace() {
        source = new World(1);
        source.overflowRules = List.of(new QueueBudget.Rule("t", Overflow.KEEP_LATEST));
        publisher = new Device(source.grow(1), "publisher", false).connect(source.broker(0));
        new Device(source, "d", true)
                .connect(source.broker(0))
                .subscribe("t", 1)
                .subscribe("plain", 1)
                .disconnect(true);
        source.scheduler.runFor(100);
        publisher.publish("t", "old");
        Backup backup = startBackup();
        publisher.publish("plain", "too late");
        publisher.publish("t", "new");

        assertThat(messages(rest(backup)))
                .map(queued -> new String(queued.message().payload(), UTF_8))
                .containsExactly("new");
    }

    @Test
    void aBackupFailsIfTheClusterLosesAShardMeanwhile() {
        source = new World(1).grow(5).replicate();
        Backup backup = startBackup();
        source.broker(3).kill();
        source.broker(4).kill();
        source.scheduler.runFor(30_000);

        assertThat(source.total(Count.STATE_LOSSES)).isPositive();
        assertThat(source.broker(0).<BackupPart>ask((admin, done) -> backup.next(done)))
                .isInstanceOf(BackupPart.Failed.class);
    }

    @Test
    void evenAFewSessionsAreDealtToEveryBroker() {
        fill(1);
        World target = new World(2).grow(3);

        restore(target, backUp());

        assertThat(target.lives()).allMatch(life -> life.node.status().sessions() >= SESSIONS / 4);
    }

    @Test
    void moreSessionsThanOneListHoldsAreAllFoundAndDealtToEveryBroker() {
        List<BackupPart> parts = new ArrayList<>();
        for (int group = 0; group < 11; group++) {
            parts.add(new BackupPart.Group(IntStream.range(group * 500, (group + 1) * 500)
                    .mapToObj(i -> new SessionImage("d" + i, "", ConnectRequest.NEVER_EXPIRES, 0, List.of()))
                    .toList()));
        }
        parts.add(new BackupPart.End());
        source = new World(1).grow(1);
        restore(source, parts);

        World target = new World(2).grow(3);
        assertThat(restore(target, backUp()).sessions().restored()).isEqualTo(5_500);
        assertThat(target.lives()).allMatch(life -> life.node.status().sessions() >= 1_000);
    }

    /** No device acknowledges anything, and each has left part of its backlog on another broker. */
    private void fill(int seed) {
        source = new World(seed).grow(3).replicate();
        publisher = new Device(source, "publisher", false).connect(source.broker(0));
        devices = IntStream.range(0, SESSIONS)
                .mapToObj(i -> new Device(source, "d" + i, true))
                .toList();
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < SESSIONS; i++) {
                devices.get(i).stalled = true;
                devices.get(i).connect(source.broker((i + round) % 3)).subscribe("t", 1);
            }
            for (int i = 0; i < 25; i++) {
                published.add("m" + published.size());
                publisher.publish("t", published.get(published.size() - 1));
            }
        }
        IntStream.range(0, RETAINED)
                .forEach(i -> publisher.publish(InternalMessage.of("r/" + i, "v".getBytes(UTF_8), 1, true)));
    }

    private void moveSoon(Device device) {
        source.scheduler.after(
                source.scheduler.delay(10), () -> device.dial(source.broker(source.scheduler.random.nextInt(2))));
    }

    private static Stream<QueuedMessage> messages(List<BackupPart> parts) {
        return parts.stream()
                .flatMap(part -> part instanceof BackupPart.Messages page ? page.messages().stream() : Stream.empty());
    }

    private Backup startBackup() {
        Backup backup = source.broker(0).ask((admin, done) -> done.accept(admin.newBackup()));
        next(backup);
        return backup;
    }

    private List<BackupPart> backUp() {
        return rest(source.broker(0).ask((admin, done) -> done.accept(admin.newBackup())));
    }

    private List<BackupPart> rest(Backup backup) {
        List<BackupPart> parts = new ArrayList<>();
        do {
            parts.add(next(backup));
        } while (!(parts.get(parts.size() - 1) instanceof BackupPart.End));
        return parts;
    }

    private BackupPart next(Backup backup) {
        BackupPart part = source.broker(0).ask((admin, done) -> backup.next(done));
        assertThat(part).isNotInstanceOf(BackupPart.Failed.class);
        return part;
    }

    private static Restore.Progress restore(World target, List<BackupPart> parts) {
        Restore restore = target.broker(0).ask((admin, done) -> done.accept(admin.newRestore()));
        Restore.Progress progress = null;
        for (BackupPart part : parts) {
            progress = target.broker(0).ask((admin, done) -> restore.apply(part, done));
            assertThat(progress.problem()).isEmpty();
        }
        return progress;
    }

    private static void assertThatEachGets(World target, List<String> expected) {
        List<Device> returned = IntStream.range(0, SESSIONS)
                .mapToObj(i -> new Device(target, "d" + i, true).connect(target.broker(i % target.machines.size())))
                .toList();
        target.scheduler.runFor(2_000);
        assertThat(returned).extracting(device -> device.inbox).containsOnly(expected);
    }
}
