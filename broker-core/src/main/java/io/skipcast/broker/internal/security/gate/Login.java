package io.skipcast.broker.internal.security.gate;

import io.skipcast.node.model.Filter;
import io.skipcast.node.stats.Denial;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A connection's user, with the rights and the expiry of its latest credentials. Renew it on its event loop. */
public final class Login implements Permissions {
    private static final int MAX_TOKEN_BYTES = 0xFFFF;

    private final Gatekeeper gatekeeper;
    private final String clientId;
    private final @Nullable String shownName;
    private final InetSocketAddress address;
    private final int protocolLevel;
    private final String user;
    private volatile Permissions rights;
    private long endsAtMillis;

    public Login(Gatekeeper gatekeeper, ConnectAttempt attempt, Admission.Granted granted) {
        this.gatekeeper = gatekeeper;
        clientId = attempt.clientId();
        shownName = attempt.user();
        address = attempt.address();
        protocolLevel = attempt.protocolLevel();
        user = granted.user();
        rights = granted.permissions();
        endsAtMillis = granted.endsAtMillis();
    }

    public long endsAtMillis() {
        return endsAtMillis;
    }

    /** Checks a new token as if it were the password of a new connection. Give the answer to {@link #renew}. */
    public CompletionStage<Admission> check(byte[] token) {
        if (user.isEmpty() || token.length > MAX_TOKEN_BYTES) {
            return CompletableFuture.completedFuture(new Admission.Refused(
                    Denial.BAD_TOKEN,
                    user.isEmpty() ? "an anonymous client has nothing to renew" : "the token is over 65,535 bytes"));
        }
        return gatekeeper.admit(new ConnectAttempt(clientId, shownName, token, null, address, protocolLevel, null));
    }

    /** Takes on the new rights and expiry, and returns null. A refusal changes nothing. */
    public Admission.@Nullable Refused renew(Admission checked) {
        if (!(checked instanceof Admission.Granted granted)) {
            return (Admission.Refused) checked;
        }
        if (!granted.user().equals(user)) {
            return new Admission.Refused(Denial.BAD_TOKEN, "the token names another user, " + granted.user());
        }
        rights = granted.permissions();
        endsAtMillis = granted.endsAtMillis();
        return null;
    }

    @Override
    public boolean mayPublish(String topic) {
        return rights.mayPublish(topic);
    }

    @Override
    public boolean maySubscribe(Filter filter) {
        return rights.maySubscribe(filter);
    }

    @Override
    public boolean revoked() {
        return rights.revoked();
    }

    @Override
    public boolean restrictsReceiving() {
        return rights.restrictsReceiving();
    }

    @Override
    public boolean mayReceive(String topic) {
        return rights.mayReceive(topic);
    }
}
