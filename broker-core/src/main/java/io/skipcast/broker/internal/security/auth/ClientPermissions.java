package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.node.model.Filter;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's rights under the ACL file as it now stands. */
final class ClientPermissions implements Permissions {
    private final @Nullable Supplier<AclFile> acl;
    private final String clientId;
    private final String user;
    private final BooleanSupplier withdrawn;
    private @Nullable AclFile derivedFrom;
    private TopicRights rights = TopicRights.NONE;

    /** With no ACL file, everything is allowed. */
    ClientPermissions(@Nullable Supplier<AclFile> acl, String clientId, String user, BooleanSupplier withdrawn) {
        this.acl = acl;
        this.clientId = clientId;
        this.user = user;
        this.withdrawn = withdrawn;
    }

    @Override
    public boolean mayPublish(String topic) {
        return acl == null || rights(acl.get()).mayWrite(topic);
    }

    @Override
    public boolean maySubscribe(Filter filter) {
        return acl == null || rights(acl.get()).maySubscribe(filter);
    }

    @Override
    public boolean restrictsReceiving() {
        return acl != null;
    }

    @Override
    public boolean mayReceive(String topic) {
        return acl == null || rights(acl.get()).mayRead(topic);
    }

    @Override
    public boolean revoked() {
        return withdrawn.getAsBoolean();
    }

    private TopicRights rights(AclFile current) {
        if (current != derivedFrom) {
            rights = current.rightsOf(clientId, user);
            derivedFrom = current;
        }
        return rights;
    }
}
