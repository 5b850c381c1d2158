package io.skipcast.examples.plugin;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Lets in the clients whose password is the key in the configuration. */
public final class ApiKey implements Authenticator {
    private byte[] key = {};

    @Override
    public String name() {
        return "api-key";
    }

    @Override
    public void configure(ConfigSection section) {
        key = section.requiredText("secret").getBytes(StandardCharsets.UTF_8); // api-key: {secret: ...}
    }

    @Override
    public CompletionStage<Verdict> authenticate(Credentials client) {
        boolean known = client.password()
                .filter(given -> MessageDigest.isEqual(key, given))
                .isPresent();
        return CompletableFuture.completedFuture(known ? Verdict.allow("device") : Verdict.abstain());
    }
}
