package io.skipcast.broker.internal.security.auth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.plugins.PluginGate;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.CheckQueue;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Stats;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a client by its certificate, else its token, else its password. One that none of them knows is left to
 * the plugins. Whoever lets it in, the ACL file applies.
 */
public final class AuthGate implements Gatekeeper {
    private static final Duration POLL = Duration.ofMillis(500);

    private final AuthConfig config;
    private final PluginGate plugins;
    private final Workers workers;
    private final Stats stats;
    private final UserQuotas quotas;
    private final LoginThrottle throttle;

    // Two queues, so that slow password hashes delay no token.
    private final CheckQueue<CheckResult> passwordChecks;
    private final CheckQueue<CheckResult> tokenChecks;
    private final @Nullable JwksKeys jwks;
    private final @Nullable TokenVerifier tokens;

    public AuthGate(AuthConfig config, PluginGate plugins, UserQuotas quotas, Workers workers, Stats stats) {
        this.quotas = quotas;
        this.throttle = new LoginThrottle(config.settings, workers, stats);
        this.config = config;
        this.plugins = plugins;
        this.workers = workers;
        this.stats = stats;
        // Half of the processors, so that a storm of logins leaves the rest to the clients that are in.
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        long limitBytes = config.settings.get(Keys.AUTH_QUEUE);
        Duration patience =
                config.settings.get(Keys.CONNECT_TIMEOUT).multipliedBy(3).dividedBy(4);
        passwordChecks = new CheckQueue<>(workers, threads, limitBytes, patience, stats, CheckResult::unavailable);
        tokenChecks = new CheckQueue<>(workers, threads, limitBytes, patience, stats, CheckResult::unavailable);
        jwks = config.jwksUrl == null
                ? null
                : new JwksKeys(config.jwksUrl, config.settings.get(Keys.JWKS_REFRESH), workers);
        Supplier<List<TokenKey>> keys = jwks == null ? config.tokenKeys : jwks::current;
        tokens = keys == null ? null : new TokenVerifier(keys, config.settings);
    }

    /** Keeps the files and the token keys up to date, until the workers close. */
    public void start(Runnable onReload) {
        if (jwks != null) {
            jwks.start();
        }
        for (WatchedFile<?> file : Arrays.asList(config.passwords, config.acl, config.tokenKeys)) {
            if (file != null) {
                watch(file, onReload);
            }
        }
    }

    @Override
    public UserQuotas.@Nullable Share takeShare(String user, String clientId) {
        return quotas.take(user, clientId);
    }

    @Override
    public boolean mayUseClientId(String user, String clientId) {
        return config.clientIds.allow(user, clientId);
    }

    @Override
    public CompletionStage<Admission> admit(ConnectAttempt client) {
        byte[] password = client.password();
        boolean guessable = password != null && (tokens == null || !TokenVerifier.looksLikeOne(password));
        return throttle.admit(client, guessable, () -> identify(client));
    }

    private CompletionStage<Admission> identify(ConnectAttempt client) {
        if (!config.authenticates() && config.acl == null) {
            return plugins.admit(client);
        }
        X509Certificate certificate = client.certificate();
        if (config.certificates && certificate != null) {
            return conclude(client, named(UserNames.Source.CERTIFICATE, Certificates.check(certificate)));
        }
        String user = client.user();
        byte[] password = client.password();
        if (tokens != null && password != null && TokenVerifier.looksLikeOne(password)) {
            return checkToken(tokens, password, client.weight())
                    .thenCompose(result -> conclude(client, named(UserNames.Source.TOKEN, result)));
        }
        WatchedFile<PasswordFile> file = config.passwords;
        if (file != null && user != null && password != null) {
            return passwordChecks
                    .submit(client.weight(), () -> checkPassword(file, user, password))
                    .thenCompose(result -> conclude(client, result));
        }
        return askPlugins(client);
    }

    private CompletionStage<Admission> conclude(ConnectAttempt client, CheckResult result) {
        if (result instanceof CheckResult.Proven proven) {
            return plugins.admitAs(client, proven.user(), proven.endsAtMillis())
                    .thenApply(admission -> restrict(admission, client, proven.claim(), proven.withdrawn()));
        }
        if (result instanceof CheckResult.Failed failed) {
            return completedFuture(new Admission.Refused(failed.denial(), failed.cause()));
        }
        if (result instanceof CheckResult.UnknownKey unknown) {
            return completedFuture(new Admission.Refused(Denial.BAD_TOKEN, unknown.cause()));
        }
        return askPlugins(client);
    }

    private CompletionStage<Admission> askPlugins(ConnectAttempt client) {
        return plugins.admit(client).thenApply(admission -> {
            if (!(admission instanceof Admission.Granted granted)) {
                return admission;
            }
            BooleanSupplier taken = () -> config.names.isTaken(UserNames.Source.PLUGIN, granted.user());
            return taken.getAsBoolean()
                    ? new Admission.Refused(
                            Denial.NAME_TAKEN, UserNames.whyTaken(UserNames.Source.PLUGIN, granted.user()))
                    : restrict(admission, client, null, taken);
        });
    }

    /** Turns the name that a source has proved into a user. The connection ends if the password file takes the name. */
    private CheckResult named(UserNames.Source source, CheckResult result) {
        if (!(result instanceof CheckResult.Proven proven)) {
            return result;
        }
        String user = config.names.userOf(source, proven.user());
        BooleanSupplier taken = () -> config.names.isTaken(source, user);
        return taken.getAsBoolean()
                ? new CheckResult.Failed(Denial.NAME_TAKEN, UserNames.whyTaken(source, user))
                : new CheckResult.Proven(user, proven.endsAtMillis(), taken, proven.claim());
    }

    /** A token whose key is unknown waits for the provider's keys, and holds no thread while it does. */
    private CompletionStage<CheckResult> checkToken(TokenVerifier verifier, byte[] token, int weight) {
        Supplier<CompletionStage<CheckResult>> check = () -> tokenChecks.submit(weight, () -> verifier.check(token));
        return check.get().thenCompose(result -> {
            if (jwks == null || !(result instanceof CheckResult.UnknownKey unknown)) {
                return completedFuture(result);
            }
            return jwks.fetch()
                    .thenCompose(fetched -> fetched
                            ? check.get()
                            : completedFuture(new CheckResult.Failed(
                                    Denial.UNAVAILABLE,
                                    unknown.cause() + ", and auth.jwt.jwks-url cannot be asked now")));
        });
    }

    private static CheckResult checkPassword(Supplier<PasswordFile> file, String user, byte[] password) {
        PasswordHash hash = file.get().hashOf(user);
        if (hash == null) {
            file.get().pretendToCheck(password);
            return new CheckResult.Unknown();
        }
        return hash.matches(password)
                ? new CheckResult.Proven(
                        user, Admission.NO_END, () -> !hash.sameAs(file.get().hashOf(user)), null)
                : new CheckResult.Failed(Denial.WRONG_PASSWORD, "the password is wrong");
    }

    private Admission restrict(
            Admission admission, ConnectAttempt client, @Nullable AclClaim claim, BooleanSupplier withdrawn) {
        if (!(admission instanceof Admission.Granted granted)) {
            return admission;
        }
        // A mistyped name must not pass for an anonymous client, with that one's rights.
        if (granted.user().isEmpty() && client.user() != null && config.passwords != null) {
            return new Admission.Refused(
                    Denial.UNKNOWN_USER, "the password file does not list this user, or no password came");
        }
        Permissions permissions =
                new ClientPermissions(config.acl, claim, client.clientId(), granted.user(), withdrawn);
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
}
