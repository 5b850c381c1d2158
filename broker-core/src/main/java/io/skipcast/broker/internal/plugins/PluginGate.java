package io.skipcast.broker.internal.plugins;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.CheckQueue;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.gate.Permissions;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Verdict;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Stats;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Lets clients in as the plugins say. Whatever goes wrong in a plugin refuses the client for now. */
public final class PluginGate implements Gatekeeper {

    private static final Admission LATE =
            new Admission.Refused(Denial.UNAVAILABLE, "a plugin did not answer within plugins.timeout");
    private static final Admission FAILED = new Admission.Refused(Denial.PLUGIN_FAILED, "a plugin failed");

    /** So many calls of authenticators may block before one holds up another. */
    private static final int MAX_THREADS = 128;

    final Plugins plugins;
    final Sinks sinks;
    final ManagedPlugin.Limit limit;
    final List<EventQueue> events;
    private final CheckQueue<CompletionStage<Verdict>> calls;
    private final boolean allowAnonymous;
    private volatile boolean open;

    public PluginGate(
            Plugins plugins,
            Sinks sinks,
            Workers workers,
            MeterRegistry meters,
            Stats stats,
            Settings settings,
            boolean allowAnonymous) {
        Duration timeout = settings.get(Keys.PLUGIN_TIMEOUT);
        this.plugins = plugins;
        this.sinks = sinks;
        this.limit = new ManagedPlugin.Limit(workers, timeout);
        this.calls = new CheckQueue<>(
                workers,
                MAX_THREADS,
                settings.get(Keys.AUTH_QUEUE),
                timeout,
                stats,
                cause -> completedFuture(Verdict.tryLater()));
        this.allowAnonymous = allowAnonymous;
        this.events = plugins.listeners.stream()
                .map(listener -> new EventQueue(listener, workers, meters))
                .toList();
    }

    /** Until the plugins have started, every client is told to try again. */
    public void open() {
        open = true;
    }

    /** Completes once the listeners have heard the events so far. */
    public CompletionStage<Void> eventsFlushed() {
        return CompletableFuture.allOf(events.stream().map(EventQueue::flushed).toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public CompletionStage<Admission> admit(ConnectAttempt credentials) {
        if (!open) {
            return completedFuture(Admission.Refused.STARTING);
        }
        Presented presented = new Presented(credentials);
        CompletableFuture<Verdict> verdict = completedFuture(Verdict.abstain());
        for (PluginRole<Authenticator> next : plugins.authenticators) {
            verdict = verdict.thenCompose(soFar -> soFar instanceof Verdict.Abstain
                    ? next.host().ask("authenticate", limit, () -> authenticate(next.plugin(), presented))
                    : completedFuture(soFar));
        }
        return verdict.thenCompose(last -> admission(presented, last)).exceptionally(PluginGate::refusalAfter);
    }

    /** Lets in a client whose user is known already. No authenticator is asked, but the other plugins meet it. */
    public CompletionStage<Admission> admitAs(ConnectAttempt credentials, String user, long endsAtMillis) {
        return open
                ? grant(new Presented(credentials), user, endsAtMillis).exceptionally(PluginGate::refusalAfter)
                : completedFuture(Admission.Refused.STARTING);
    }

    static String describe(InetSocketAddress address) {
        return new HostPort(address.getHostString(), address.getPort()).toString();
    }

    private static Admission refusalAfter(Throwable failure) {
        return failure.getCause() instanceof TimeoutException ? LATE : FAILED;
    }

    /** What the plugin throws fails the stage, so that it counts as the plugin's failure and not the queue's. */
    private CompletionStage<Verdict> authenticate(Authenticator plugin, Presented client) {
        return calls.submit(client.shown.weight(), () -> completedFuture(client).thenCompose(plugin::authenticate))
                .thenCompose(answer -> answer);
    }

    private CompletionStage<Admission> admission(Presented client, @Nullable Verdict verdict) {
        if (verdict instanceof Verdict.Allow allow) {
            Instant expiry = allow.expiry();
            return expiry == null || expiry.isAfter(Instant.ofEpochMilli(Admission.NO_END))
                    ? grant(client, allow.user(), Admission.NO_END)
                    : grant(client, allow.user(), expiry.toEpochMilli());
        }
        if (verdict instanceof Verdict.Abstain && allowAnonymous) {
            return grant(client, "", Admission.NO_END);
        }
        if (verdict instanceof Verdict.TryLater) {
            return completedFuture(
                    new Admission.Refused(
                            Denial.UNAVAILABLE,
                            "an authenticator plugin cannot check it now, or too many logins wait for one (limits.auth-queue)"));
        }
        if (!(verdict instanceof Verdict.Abstain)) {
            return completedFuture(new Admission.Refused(Denial.PLUGIN_DENIED, "an authenticator plugin denied it"));
        }
        return completedFuture(
                client.username().isPresent()
                        ? new Admission.Refused(Denial.UNKNOWN_USER, "nothing vouches for this user")
                        : new Admission.Refused(
                                Denial.NO_CREDENTIALS, "it shows no credentials, and auth.allow-anonymous is off"));
    }

    private CompletionStage<Admission> grant(Presented client, String user, long endsAtMillis) {
        if (plugins.authorizers.isEmpty()
                && plugins.interceptors.isEmpty()
                && plugins.sinks.isEmpty()
                && events.isEmpty()) {
            return completedFuture(new Admission.Granted(user, endsAtMillis, Permissions.ALL, ConnectionHooks.NONE));
        }
        PluginHooks hooks = new PluginHooks(this, client.shown, user);
        Admission granted = new Admission.Granted(user, endsAtMillis, Permissions.ALL, hooks);
        InternalMessage will = client.shown.will();
        return will == null
                ? completedFuture(granted)
                : hooks.mayPublish(will.topic())
                        .thenApply(allowed -> allowed
                                ? granted
                                : new Admission.Refused(
                                        Denial.WILL_TOPIC, "an authorizer plugin denied its will on " + will.topic()));
    }

    /** Not a record, whose {@code toString} would show what the client presented. */
    private static final class Presented implements io.skipcast.broker.plugin.Credentials {
        private final ConnectAttempt shown;

        Presented(ConnectAttempt shown) {
            this.shown = shown;
        }

        @Override
        public String clientId() {
            return shown.clientId();
        }

        @Override
        public Optional<String> username() {
            return Optional.ofNullable(shown.user());
        }

        @Override
        public Optional<byte[]> password() {
            return Optional.ofNullable(shown.password());
        }

        @Override
        public Optional<X509Certificate> certificate() {
            return Optional.ofNullable(shown.certificate());
        }

        @Override
        public String address() {
            return describe(shown.address());
        }
    }
}
