package io.skipcast.broker.internal.lifecycle;

import io.skipcast.node.Node;
import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects clients to whichever node is alive, and turns them away between two. It belongs to the node's thread. */
final class CurrentNodeGateway implements Gateway {
    private static final ClientHandle REFUSED = new ClientHandle() {
        @Override
        public void publish(InternalMessage message, int packetId) {}

        @Override
        public void release(int packetId) {}

        @Override
        public void subscribe(int packetId, List<SubscribeOptions> subscriptions) {}

        @Override
        public void unsubscribe(int packetId, List<Filter> filters) {}

        @Override
        public ReplayHandle replay(ReplayRequest request, ReplayListener listener) {
            return ReplayHandle.REFUSED;
        }

        @Override
        public void storedAcknowledged(AckKind kind, int packetId) {}

        @Override
        public void storedPubacks(int firstPacketId, int count) {}

        @Override
        public void drained() {}

        @Override
        public void reportWhenPublished() {}

        @Override
        public void returnShared(InternalMessage message, DeliveryOptions options) {}

        @Override
        public void returnStored(InternalMessage message, DeliveryOptions options, int packetId) {}

        @Override
        public void allowWill(boolean allowed, Runnable stored) {}

        @Override
        public void closed(boolean graceful, boolean publishWill, long expirySeconds) {}
    };

    @Nullable
    Node node;

    @Override
    public ClientHandle connect(ConnectedClient client, ConnectRequest request) {
        if (node != null) {
            return node.gateway().connect(client, request);
        }
        client.dismiss(DisconnectReason.UNAVAILABLE);
        return REFUSED;
    }

    @Override
    public void publish(Object publisher, InternalMessage message, long stream, Consumer<PublishOutcome> done) {
        if (node != null) {
            node.gateway().publish(publisher, message, stream, done);
        } else {
            done.accept(PublishOutcome.UNAVAILABLE);
        }
    }

    @Override
    public void retain(Object publisher, InternalMessage message, Consumer<PublishOutcome> done) {
        if (node != null) {
            node.gateway().retain(publisher, message, done);
        } else {
            done.accept(PublishOutcome.UNAVAILABLE);
        }
    }

    @Override
    public void readRetained(String pattern, String afterTopic, Consumer<RetainedPage> done, Runnable unavailable) {
        if (node != null) {
            node.gateway().readRetained(pattern, afterTopic, done, unavailable);
        } else {
            unavailable.run();
        }
    }
}
