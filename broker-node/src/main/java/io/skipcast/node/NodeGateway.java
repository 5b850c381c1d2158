package io.skipcast.node;

import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.client.MovableClient;
import io.skipcast.node.coordinator.Coordinator;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.Sessions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Lets connections and the embedding application into a node. */
final class NodeGateway implements Gateway {
    private static final long PAGE_BYTES = 1 << 20;

    private final Peers peers;
    private final LeaseGate lease;
    private final Pipeline pipeline;
    private final RetainedStore retained;
    private final Sessions sessions;
    private final Coordinator coordinator;
    private final Supplier<Optional<DisconnectReason>> refusal;
    private final Map<Object, Runnable> openReads = new LinkedHashMap<>();
    private boolean stopped;

    NodeGateway(
            Peers peers,
            LeaseGate lease,
            Pipeline pipeline,
            RetainedStore retained,
            Sessions sessions,
            Coordinator coordinator,
            Supplier<Optional<DisconnectReason>> refusal) {
        this.peers = peers;
        this.lease = lease;
        this.pipeline = pipeline;
        this.retained = retained;
        this.sessions = sessions;
        this.coordinator = coordinator;
        this.refusal = refusal;
    }

    @Override
    public ClientHandle connect(ConnectedClient client, ConnectRequest request) {
        Optional<DisconnectReason> refused = refusal.get();
        if (refused.isEmpty() && client instanceof MovableClient movable) {
            String address = coordinator.referral(request);
            if (!address.isEmpty()) {
                return sessions.refer(movable, request, address);
            }
        }
        return sessions.connect(client, request, refused.orElse(null));
    }

    @Override
    public void publish(Object publisher, InternalMessage message, long stream, Consumer<PublishOutcome> done) {
        pipeline.publishAs(publisher, message, stream, done);
    }

    @Override
    public void retain(Object publisher, InternalMessage message, Consumer<PublishOutcome> done) {
        pipeline.retainQuietly(publisher, message, done);
    }

    @Override
    public void readRetained(String pattern, String afterTopic, Consumer<RetainedPage> done, Runnable unavailable) {
        if (stopped) {
            unavailable.run();
            return;
        }
        Object read = new Object();
        openReads.put(read, unavailable);
        peers.untilDone(finished ->
                lease.then(peers.inThisView(() -> retained.find(pattern, afterTopic, PAGE_BYTES, page -> {
                    finished.run();
                    openReads.remove(read);
                    done.accept(page);
                }))));
    }

    void stop() {
        stopped = true;
        openReads.values().forEach(Runnable::run);
        openReads.clear();
    }
}
