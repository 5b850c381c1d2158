package io.skipcast.broker.internal.auth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.gate.Admission;
import io.skipcast.broker.internal.gate.Credentials;
import io.skipcast.broker.internal.gate.Gatekeeper;
import io.skipcast.broker.internal.gate.Permissions;
import io.skipcast.broker.internal.plugins.PluginGate;
import io.skipcast.broker.internal.thread.Workers;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Identifies a client by its certificate, else its token, else its password. One that none of them knows is left to
 * the plugins. Whoever lets it in, the ACL file applies.
 */
public final class AuthGate implements Gatekeeper {
    private static final Duration POLL = Duration.ofMillis(500);

    /** The memory of a waiting CONNECT, less its variable parts. */
    private static final int CONNECT_BYTES = 512;

    private final AuthConfig setup;
    private final PluginGate plugins;
    private final Workers workers;
    private final Stats stats;

    // Two queues, so that a slow JWKS server delays no password.
    private final CheckQueue passwordChecks;
    private final CheckQueue tokenChecks;

    public AuthGate(AuthConfig setup, PluginGate plugins, Workers workers, Stats stats) {
        this.setup = setup;
        this.plugins = plugins;
        this.workers = workers;
        this.stats = stats;
        // Half of the processors, so that a storm of logins leaves the rest to the clients that are in.
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        long limitBytes = setup.settings.get(Keys.AUTH_QUEUE);
        Duration patience =
                setup.settings.get(Keys.CONNECT_TIMEOUT).multipliedBy(3).dividedBy(4);
        passwordChecks = new CheckQueue(workers, threads, limitBytes, patience, stats);
        tokenChecks = new CheckQueue(workers, threads, limitBytes, patience, stats);
    }

    /** Reloads each file when it changes, until the workers close. */
    public void watchFiles(Runnable onReload) {
        for (WatchedFile<?> file : Arrays.asList(setup.passwords, setup.acl, setup.tokenKeys)) {
            if (file != null) {
                watch(file, onReload);
            }
        }
    }

    @Override
    public CompletionStage<Admission> admit(Credentials client) {
        if (!setup.authenticates() && setup.acl == null) {
            return plugins.admit(client);
        }
        return prove(client).thenCompose(proof -> {
            if (proof instanceof CheckResult.Proven proven) {
                return plugins.admitAs(client, proven.user(), proven.endsAtMillis())
                        .thenApply(admission -> restrict(admission, client, proven.withdrawn()));
            }
            if (proof == CheckResult.Missing.UNKNOWN) {
                return plugins.admit(client).thenApply(admission -> restrict(admission, client, () -> false));
            }
            return completedFuture(
                    proof == CheckResult.Missing.WRONG
                            ? Admission.Refused.BAD_CREDENTIALS
                            : Admission.Refused.UNAVAILABLE);
        });
    }

    private CompletionStage<CheckResult> prove(Credentials client) {
        X509Certificate certificate = client.certificate();
        if (setup.certificates && certificate != null) {
            return completedFuture(Certificates.check(certificate));
        }
        String user = client.user();
        byte[] password = client.password();
        TokenVerifier tokens = setup.tokens;
        if (tokens != null && password != null && TokenVerifier.looksLikeOne(password)) {
            return tokenChecks.submit(weight(client), () -> tokens.check(password));
        }
        WatchedFile<PasswordFile> file = setup.passwords;
        if (file != null && user != null && password != null) {
            return passwordChecks.submit(weight(client), () -> checkPassword(file, user, password));
        }
        return completedFuture(CheckResult.Missing.UNKNOWN);
    }

    private static CheckResult checkPassword(Supplier<PasswordFile> file, String user, byte[] password) {
        PasswordHash hash = file.get().hashOf(user);
        if (hash == null) {
            file.get().pretendToCheck(password);
            return CheckResult.Missing.UNKNOWN;
        }
        return hash.matches(password)
                ? new CheckResult.Proven(
                        user, Admission.NO_END, () -> !hash.sameAs(file.get().hashOf(user)))
                : CheckResult.Missing.WRONG;
    }

    private Admission restrict(Admission admission, Credentials client, BooleanSupplier withdrawn) {
        if (!(admission instanceof Admission.Granted granted)) {
            return admission;
        }
        // A mistyped name must not pass for an anonymous client, with that one's rights.
        if (granted.user().isEmpty() && client.user() != null && setup.passwords != null) {
            return Admission.Refused.BAD_CREDENTIALS;
        }
        Permissions permissions = new ClientPermissions(setup.acl, client.clientId(), granted.user(), withdrawn);
        return new Admission.Granted(granted.user(), granted.endsAtMillis(), permissions, granted.hooks());
    }

    /** Reading may block, so it stays off the timer's thread, which also drives the broker's clock. */
    private void watch(WatchedFile<?> file, Runnable onReload) {
        workers.after(
                POLL,
                () -> workers.execute(() -> {
                    try {
                        if (file.poll(stats)) {
                            onReload.run();
                            stats.add(Count.AUTH_RELOADS, 1);
                        }
                    } finally {
                        watch(file, onReload);
                    }
                }));
    }

    private static int weight(Credentials client) {
        String user = client.user();
        byte[] password = client.password();
        InternalMessage will = client.will();
        return CONNECT_BYTES
                + client.clientId().length()
                + (user == null ? 0 : user.length())
                + (password == null ? 0 : password.length)
                + (will == null ? 0 : will.weight());
    }
}
