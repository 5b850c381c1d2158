package io.skipcast.broker.plugin;

import io.skipcast.broker.Plugin;
import java.util.concurrent.CompletionStage;

/** Decides what a client may do. Every authorizer must agree, and one that fails, throws or times out refuses. */
public interface Authorizer extends Plugin {
    /** Asked for each publish, and for a will when its client connects. A completed stage keeps publishing fast. */
    CompletionStage<Boolean> mayPublish(Identity client, String topic);

    /** Asked for each filter, less any {@code $share/group/}. Consent covers all that it matches, retained or not. */
    CompletionStage<Boolean> maySubscribe(Identity client, String filter);
}
