package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.io.disk.ThreadedDisk;
import io.skipcast.broker.internal.io.hazelcast.HazelcastCluster;
import io.skipcast.node.Node;
import io.skipcast.node.NodeEnvironment;
import io.skipcast.node.NodeListener;
import io.skipcast.node.membership.Member;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Network;
import io.skipcast.node.storage.Recovered;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A node with its disk, links and Hazelcast member, all under one id. An evicted broker starts a new incarnation. */
final class Incarnation implements Executor {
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

    private final BrokerContext context;
    private final Resources resources = new Resources();
    private final Member self;
    private final @Nullable ClusterConnections connections;
    private final ThreadedDisk disk;
    private @Nullable Recovered recovered;
    private volatile @Nullable HazelcastCluster hazelcast;
    private volatile boolean over;
    private @Nullable Node begun;
    private Duration leaveLimit = Duration.ZERO;

    /** Blocks while it reads the disk and binds its ports. If it fails, it has released what it took. */
    Incarnation(BrokerContext context, BoundPorts boundPorts, Map<Port, Integer> earlierPorts) {
        this.context = context;
        long id = new SecureRandom().nextLong(1, Long.MAX_VALUE);
        Member alone = new Member(
                id,
                context.name(),
                context.settings().get(Keys.PRIORITY),
                "",
                boundPorts.mqtt(),
                boundPorts.websocket(),
                context.settings().find(Keys.ZONE).orElse(""));
        try {
            recovered = Recovered.scan(context.files());
            disk = resources.add(new ThreadedDisk(context.files(), this, context.fatal()));
            ClusterConnections joined = ValidatedConfig.clustered(context.settings())
                    ? ClusterConnections.open(context, alone, earlierPorts, this, resources)
                    : null;
            if (joined != null) {
                resources.onClose(() -> joined.hazelcast().close(leaveLimit));
            }
            connections = joined;
            self = joined == null ? alone : joined.self();

        } catch (IOException e) {
            resources.close();
            throw new BrokerException(String.valueOf(e.getMessage()), e);
        } catch (RuntimeException | Error e) {
            resources.close();
            throw e;
        }
    }

    /** Runs a task later on the node's thread, unless this incarnation is over by then. */
    @Override
    public void execute(Runnable task) {
        context.nodeLoop().execute(() -> {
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

    /** Waits up to the limit for Hazelcast to join. Returns what it still waits for, or empty once it has. */
    String awaitJoin(Duration limit) {
        if (connections == null) {
            return "";
        }
        try {
            hazelcast = connections.hazelcast().awaitJoin(limit);
            return hazelcast == null ? connections.hazelcast().waitsFor() : "";
        } catch (IOException e) {
            throw new BrokerException(String.valueOf(e.getMessage()), e.getCause());
        }
    }

    /** Makes the node and connects its inputs, on the node's thread, once Hazelcast has joined. */
    Node begin(int evictedFrom, NodeListener listener) {
        Network network = connections == null ? (broker, lane, frame) -> {} : connections.links();
        Recovered found = Objects.requireNonNull(recovered);
        recovered = null;
        Node node = new Node(
                self,
                PartOptions.node(context.config(), evictedFrom, found.usedBytes() + found.spareBytes()),
                new NodeEnvironment(
                        SYSTEM_CLOCK,
                        new SplittableRandom(self.id()).split(),
                        network,
                        disk,
                        found,
                        context.queues(),
                        context.histories()::readers,
                        context.config().auth().offlineRights(),
                        new JsonOptionsFormat(),
                        context.stats(),
                        listener));
        begun = node;
        if (connections == null) {
            execute(() -> node.membersChanged(List.of(self)));
        } else {
            connect(node, connections, listener);
        }
        return node;
    }

    Map<Port, Integer> ports() {
        return connections == null ? Map.of() : connections.ports();
    }

    void pausePayloads(boolean paused) {
        if (connections != null) {
            connections.links().pausePayloads(paused);
        }
    }

    /** Cuts the node off from its inputs. */
    void end() {
        over = true;
    }

    /** Blocks until all is released. Hazelcast gets {@code leaveLimit} to say goodbye. */
    void close(Duration leaveLimit) {
        end();
        this.leaveLimit = leaveLimit;
        resources.close();
    }

    private void connect(Node node, ClusterConnections peers, NodeListener listener) {
        peers.links().onError(context.fatal()::report);
        peers.links().deliverTo((from, lane, frame) -> {
            if (!over) {
                node.receive(from, lane, frame);
                context.nodeLoop().wake();
            }
        });
        BiConsumer<List<Member>, String> membersChanged = (members, foundingWaitsFor) -> {
            if (context.settings().find(Keys.BOOTSTRAP_SIZE).isEmpty()) {
                node.foundingWaitsFor(foundingWaitsFor);
            }
            peers.links().membersChanged(members);
            node.membersChanged(members);
        };
        HazelcastCluster member = Objects.requireNonNull(hazelcast);
        member.whenSilent(context.board()::showSilent);
        member.whenStopped(() -> {
            node.stop();
            listener.evicted("its Hazelcast member stopped");
        });
        member.listen(membersChanged);
    }
}
