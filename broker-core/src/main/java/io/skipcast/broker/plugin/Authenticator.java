package io.skipcast.broker.plugin;

import io.skipcast.broker.Plugin;
import java.util.concurrent.CompletionStage;

/**
 * Decides who a client is. Authenticators are asked in turn until one does not abstain. If one fails, throws or times
 * out, the client is denied. If all abstain, it is let in, with no user, only where {@code auth.allow-anonymous} is set.
 */
public interface Authenticator extends Plugin {
    CompletionStage<Verdict> authenticate(Credentials credentials);
}
