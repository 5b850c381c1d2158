package io.skipcast.broker.internal.runtime;

import io.skipcast.node.Node;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.session.Client;
import io.skipcast.node.session.ClientHandle;
import io.skipcast.node.session.Gateway;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects clients to whichever node is alive, and turns them away between two. It belongs to the core thread. */
final class Switchboard implements Gateway {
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
        public void storedCompleted(int packetId) {}

        @Override
        public void storedReceived(int packetId) {}

        @Override
        public void closed(boolean publishWill, long expirySeconds) {}
    };

    @Nullable
    Node node;

    @Override
    public ClientHandle connect(Client client, ConnectRequest login) {
        if (node != null) {
            return node.gateway().connect(client, login);
        }
        client.dismiss(DisconnectReason.UNAVAILABLE);
        return REFUSED;
    }

    @Override
    public void publish(InternalMessage message, Consumer<PublishOutcome> done) {
        if (node != null) {
            node.gateway().publish(message, done);
        } else {
            done.accept(PublishOutcome.UNAVAILABLE);
        }
    }
}
