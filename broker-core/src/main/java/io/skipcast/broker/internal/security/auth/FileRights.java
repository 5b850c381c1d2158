package io.skipcast.broker.internal.security.auth;

import io.skipcast.node.model.OfflineRights;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What the ACL file, as it stands, says of a client that is away. A user's token may grant all that it does not deny. */
record FileRights(Supplier<AclFile> file, Predicate<String> mayHaveClaim) implements OfflineRights {
    @Override
    public boolean mayRead(String clientId, String user, String topic) {
        TopicRights rights = file.get().rightsOf(clientId, user);
        return mayHaveClaim.test(user) ? !rights.deniesReading(topic) : rights.mayRead(topic);
    }

    @Override
    public boolean mayWrite(String clientId, String user, String topic) {
        TopicRights rights = file.get().rightsOf(clientId, user);
        return mayHaveClaim.test(user) ? !rights.deniesWriting(topic) : rights.mayWrite(topic);
    }
}
