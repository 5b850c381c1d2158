package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.internal.message.Envelope;
import io.skipcast.broker.internal.message.Filter;
import io.skipcast.broker.internal.message.Outcome;
import io.skipcast.broker.internal.node.Node;
import io.skipcast.broker.internal.session.Client;
import io.skipcast.broker.internal.session.ClientHandle;
import io.skipcast.broker.internal.session.Dismissal;
import io.skipcast.broker.internal.session.Gateway;
import io.skipcast.broker.internal.session.Login;
import io.skipcast.broker.internal.session.Subscribe;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects clients to whichever node is alive, and turns them away between two. It belongs to the core thread. */
final class Switchboard implements Gateway {
    private static final ClientHandle REFUSED = new ClientHandle() {
        @Override
        public void publish(Envelope message, int packetId) {}

        @Override
        public void release(int packetId) {}

        @Override
        public void subscribe(int packetId, List<Subscribe> subscriptions) {}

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
    public ClientHandle connect(Client client, Login login) {
        if (node != null) {
            return node.gateway().connect(client, login);
        }
        client.dismiss(Dismissal.UNAVAILABLE);
        return REFUSED;
    }

    @Override
    public void publish(Envelope message, Consumer<Outcome> done) {
        if (node != null) {
            node.gateway().publish(message, done);
        } else {
            done.accept(Outcome.UNAVAILABLE);
        }
    }
}
