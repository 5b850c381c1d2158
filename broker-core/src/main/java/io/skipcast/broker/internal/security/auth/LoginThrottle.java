package io.skipcast.broker.internal.security.auth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import io.skipcast.node.stats.Stats;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Slows down an address whose logins fail. Many honest clients may share that address, so a valid token or certificate
 * never waits, and a password waits only if its user name has failed there. Safe to use from any thread.
 */
final class LoginThrottle {
    private static final Set<Denial> GUESSES =
            EnumSet.of(Denial.UNKNOWN_USER, Denial.WRONG_PASSWORD, Denial.BAD_TOKEN, Denial.PLUGIN_DENIED);
    private static final Duration STEP = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofSeconds(2);
    private static final Duration MEMORY = Duration.ofMinutes(1);
    private static final int MAX_ADDRESSES = 4096;
    private static final int MAX_NAMES = 32;
    private static final int MAX_WAITING = 32;
    private static final int IPV6_NETWORK_BYTES = 8;

    private final Workers workers;
    private final Stats stats;
    private final int freeFailures;
    private final long longestMillis;
    /** The address that failed longest ago comes first. */
    private final Map<String, Failures> byAddress = new LinkedHashMap<>();

    private static final class Failures {
        /** Hashes, since a name may be long. Once it is full, every name counts as having failed. */
        final Set<Integer> names = new HashSet<>();

        final Semaphore waiting = new Semaphore(MAX_WAITING);
        long count;
        long lastNanos;
    }

    LoginThrottle(Settings settings, Workers workers, Stats stats) {
        this.workers = workers;
        this.stats = stats;
        freeFailures = settings.get(Keys.LOGIN_FAILURES);
        longestMillis =
                Math.min(LONGEST.toMillis(), settings.get(Keys.CONNECT_TIMEOUT).toMillis() / 4);
    }

    /** A guess waits before its check, or the lack of a quick answer would tell that it was wrong. */
    CompletionStage<Admission> admit(
            ConnectAttempt client, boolean guessable, Supplier<CompletionStage<Admission>> check) {
        Failures earlier = guessable ? suspect(client) : null;
        if (earlier == null) {
            return check.get().thenCompose(answer -> pause(note(client, answer)).thenApply(over -> answer));
        }
        if (!earlier.waiting.tryAcquire()) {
            return completedFuture(new Admission.Refused(
                    Denial.UNAVAILABLE, "too many logins from its address have failed (limits.login-failures)"));
        }
        return pause(delayMillis(earlier))
                .thenCompose(over -> check.get())
                .thenApply(answer -> {
                    note(client, answer);
                    return answer;
                })
                .whenComplete((answer, failure) -> earlier.waiting.release());
    }

    private synchronized @Nullable Failures suspect(ConnectAttempt client) {
        Failures failures = byAddress.isEmpty() ? null : recent(network(client.address()));
        return failures != null
                        && failures.count > freeFailures
                        && (failures.names.size() == MAX_NAMES
                                || failures.names.contains(Objects.hashCode(client.user())))
                ? failures
                : null;
    }

    /** Counts the answer if it is a failure, and says for how many milliseconds to keep it back. */
    private long note(ConnectAttempt client, Admission answer) {
        return answer instanceof Admission.Refused refused && GUESSES.contains(refused.denial())
                ? delayMillis(failed(client))
                : 0;
    }

    private synchronized Failures failed(ConnectAttempt client) {
        String network = network(client.address());
        Failures failures = Objects.requireNonNullElseGet(recent(network), Failures::new);
        failures.count++;
        failures.lastNanos = System.nanoTime();
        if (failures.names.size() < MAX_NAMES) {
            failures.names.add(Objects.hashCode(client.user()));
        }
        byAddress.remove(network);
        byAddress.put(network, failures);
        if (byAddress.size() > MAX_ADDRESSES) {
            byAddress.remove(byAddress.keySet().iterator().next());
        }
        return failures;
    }

    private @Nullable Failures recent(String network) {
        return byAddress.computeIfPresent(
                network,
                (key, failures) -> System.nanoTime() - failures.lastNanos < MEMORY.toNanos() ? failures : null);
    }

    private synchronized long delayMillis(Failures failures) {
        return Math.min(longestMillis, (failures.count - freeFailures) * STEP.toMillis());
    }

    private CompletionStage<Boolean> pause(long millis) {
        if (millis <= 0) {
            return completedFuture(true);
        }
        stats.add(Count.LOGINS_DELAYED, 1);
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        // What follows may call a plugin, which must not hold up the timer.
        workers.after(Duration.ofMillis(millis), () -> workers.execute(() -> over.complete(true)));
        return over;
    }

    /** One IPv6 host usually has a whole /64. */
    private static String network(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address host
                ? HexFormat.of().formatHex(host.getAddress(), 0, IPV6_NETWORK_BYTES)
                : address.getHostString();
    }
}
