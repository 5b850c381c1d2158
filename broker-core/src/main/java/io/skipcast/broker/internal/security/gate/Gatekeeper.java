package io.skipcast.broker.internal.security.gate;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Decides who may connect. */
@FunctionalInterface
public interface Gatekeeper {
    /** Lets everyone in, with every right. A user name that nobody checked counts for nothing. */
    Gatekeeper OPEN = credentials -> CompletableFuture.completedFuture(
            new Admission.Granted("", Admission.NO_END, Permissions.ALL, ConnectionHooks.NONE));

    /**
     * Called on the connection's event loop, so it must not block. The stage may complete on any thread. One that fails,
     * or outlasts the connect timeout, refuses the client.
     */
    CompletionStage<Admission> admit(ConnectAttempt credentials);

    /** Whether a user that was let in may choose this client id. */
    default boolean mayUseClientId(String user, String clientId) {
        return true;
    }

    /** Counts a connection that was let in against its user's quotas. Null refuses it. */
    default UserQuotas.@Nullable Share takeShare(String user, String clientId) {
        return UserQuotas.Share.ANONYMOUS;
    }
}
