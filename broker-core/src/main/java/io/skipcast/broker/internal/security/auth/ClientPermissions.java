package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.node.model.Filter;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's rights under its token and the ACL file as it now stands. */
final class ClientPermissions implements Permissions {
    private final @Nullable Supplier<AclFile> acl;
    private final TokenRights token;
    private final boolean restricted;
    private final String clientId;
    private final String user;
    private final BooleanSupplier withdrawn;
    private volatile @Nullable Derived derived;

    private record Derived(AclFile from, TopicRights rights) {}

    /** With neither an ACL file nor a claim, everything is allowed. */
    ClientPermissions(
            @Nullable Supplier<AclFile> acl,
            @Nullable AclClaim claim,
            String clientId,
            String user,
            BooleanSupplier withdrawn) {
        this.acl = acl;
        this.token = claim == null ? TokenRights.NONE : claim.rightsOf(clientId, user);
        this.restricted = acl != null || claim != null;
        this.clientId = clientId;
        this.user = user;
        this.withdrawn = withdrawn;
    }

    @Override
    public boolean mayPublish(String topic) {
        return !restricted || (!token.unwritable().matches(topic) && rights().mayWrite(topic));
    }

    @Override
    public boolean maySubscribe(Filter filter) {
        return !restricted || (!token.denies(filter) && rights().maySubscribe(filter));
    }

    @Override
    public boolean restrictsReceiving() {
        return restricted;
    }

    @Override
    public boolean mayReceive(String topic) {
        return !restricted || (!token.unreadable().matches(topic) && rights().mayRead(topic));
    }

    @Override
    public boolean revoked() {
        return withdrawn.getAsBoolean();
    }

    private TopicRights rights() {
        if (acl == null) {
            return token.granted();
        }
        AclFile current = acl.get();
        Derived known = derived;
        if (known == null || known.from != current) {
            known = new Derived(current, current.rightsOf(clientId, user).orElse(token.granted()));
            derived = known;
        }
        return known.rights;
    }
}
