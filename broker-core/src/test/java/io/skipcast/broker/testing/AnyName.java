package io.skipcast.broker.testing;

import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Lets every client in, as the user that it names if it names one. */
public class AnyName implements Authenticator {
    @Override
    public String name() {
        return "any-name";
    }

    @Override
    public CompletionStage<Verdict> authenticate(Credentials client) {
        return CompletableFuture.completedFuture(
                client.username().map(Verdict::allow).orElse(Verdict.abstain()));
    }
}
