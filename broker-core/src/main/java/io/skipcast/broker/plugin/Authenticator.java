package io.skipcast.broker.plugin;

import io.skipcast.broker.Plugin;
import java.util.concurrent.CompletionStage;

/**
 * Decides who a client is. Authenticators are asked in turn until one does not abstain. If one fails or throws, the
 * client is denied, and if one times out, it is told to try later. If all abstain, it is let in, with no user, only where
 * {@code auth.allow-anonymous} is set.
 */
public interface Authenticator extends Plugin {
    /** Called on worker threads, for many clients at once. It may block. */
    CompletionStage<Verdict> authenticate(Credentials credentials);
}
