package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.disk.DataDirectory;
import io.skipcast.broker.internal.disk.DiskVolume;
import io.skipcast.broker.internal.disk.NoVolume;
import io.skipcast.node.Node;
import io.skipcast.node.NodeEnvironment;
import io.skipcast.node.NodeListener;
import io.skipcast.node.NodeOptions;
import io.skipcast.node.membership.Member;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Network;
import io.skipcast.node.session.Audience;
import io.skipcast.node.storage.BatchJournal;
import io.skipcast.node.storage.Recovered;
import io.skipcast.node.storage.Replicas;
import io.skipcast.node.storage.Volume;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A node with its journal, links and Hazelcast member, all under one id. An evicted broker starts a new life. */
final class Life implements Executor {
    private static final Clock SYSTEM_CLOCK = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public long epochMillis() {
            return System.currentTimeMillis();
        }
    };

    private final Site site;
    private final Resources resources = new Resources();
    private final Member self;
    private final @Nullable Peering peering;
    private final BatchJournal journal;
    private volatile boolean over;
    private @Nullable Node begun;
    private Duration leaveLimit = Duration.ZERO;

    /** Blocks while it reads the disk and joins Hazelcast. If it fails, it has released what it took. */
    Life(Site site, Listeners listeners, Map<Port, Integer> earlierPorts) {
        this.site = site;
        long id = new SecureRandom().nextLong(1, Long.MAX_VALUE);
        Member alone = new Member(
                id, site.name(), site.settings().get(Keys.PRIORITY), "", listeners.mqtt(), listeners.websocket());
        try {
            List<Volume> volumes = new ArrayList<>();
            Recovered recovered = openDisk(volumes);
            Peering joined = Blueprint.clustered(site.settings())
                    ? Peering.open(site, alone, earlierPorts, this, resources)
                    : null;
            if (joined != null) {
                resources.onClose(() -> joined.hazelcast().close(leaveLimit));
                volumes.add(joined.hazelcast().replica());
            }
            peering = joined;
            self = joined == null ? alone : joined.self();
            journal = new BatchJournal(Options.journal(site.settings()), recovered, volumes);
        } catch (IOException e) {
            resources.close();
            throw new BrokerException(String.valueOf(e.getMessage()), e);
        } catch (RuntimeException | Error e) {
            resources.close();
            throw e;
        }
    }

    /** Runs a task later on the core thread, unless this life is over by then. */
    @Override
    public void execute(Runnable task) {
        site.core().execute(() -> {
            if (over) {
                return;
            }
            if (begun == null) {
                task.run();
            } else {
                begun.run(task);
            }
        });
    }

    /** Makes the node and connects its inputs, on the core thread. */
    Node begin(NodeOptions options, Audience.Factory audiences, NodeListener listener) {
        Network network = peering == null ? (broker, lane, frame) -> {} : peering.links();
        Replicas replicas =
                peering == null ? Replicas.NONE : peering.hazelcast().replicas();
        Node node = new Node(
                self,
                options,
                new NodeEnvironment(
                        SYSTEM_CLOCK,
                        new SplittableRandom(self.id()).split(),
                        network,
                        journal,
                        replicas,
                        audiences,
                        site.queues(),
                        site.stats(),
                        listener));
        begun = node;
        if (peering == null) {
            execute(() -> node.membersChanged(List.of(self)));
        } else {
            connect(node, peering, listener);
        }
        return node;
    }

    Map<Port, Integer> ports() {
        return peering == null ? Map.of() : peering.ports();
    }

    long storedBytes() {
        return journal.storedBytes();
    }

    void pausePayloads(boolean paused) {
        if (peering != null) {
            peering.links().pausePayloads(paused);
        }
    }

    /** Cuts the node off from its inputs. */
    void end() {
        over = true;
    }

    /** Blocks until all is released. Hazelcast gets {@code leaveLimit} to hand its replicas to the other members. */
    void close(Duration leaveLimit) {
        end();
        this.leaveLimit = leaveLimit;
        resources.close();
    }

    private void connect(Node node, Peering peers, NodeListener listener) {
        peers.links().deliverTo((from, lane, frame) -> {
            if (!over) {
                node.receive(from, lane, frame);
                site.core().wake();
            }
        });
        BiConsumer<List<Member>, String> membersChanged = (members, foundingWaitsFor) -> {
            if (site.settings().find(Keys.BOOTSTRAP_SIZE).isEmpty()) {
                node.foundingWaitsFor(foundingWaitsFor);
            }
            peers.links().membersChanged(members);
            node.membersChanged(members);
        };
        peers.hazelcast().whenStopped(() -> {
            node.stop();
            listener.evicted("its Hazelcast member stopped");
        });
        peers.hazelcast().listen(membersChanged, journal::rewriteAll);
    }

    private Recovered openDisk(List<Volume> volumes) throws IOException {
        DataDirectory directory = site.directory();
        if (directory == null) {
            volumes.add(new NoVolume(this));
            return Recovered.nothing();
        }
        DiskVolume disk = directory.openVolume(Options.fsync(site.settings()), this);
        resources.onClose(disk::close);
        volumes.add(disk);
        return disk.takeRecovered();
    }
}
