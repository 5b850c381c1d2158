package io.skipcast.broker.internal.plugins;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.PluginStatus;
import io.skipcast.broker.internal.concurrent.FailureLog;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One plugin and its health. Every call into a plugin goes through here. */
final class ManagedPlugin {
    final Plugin plugin;
    final String name;
    final FailureLog failures;
    private volatile @Nullable String notRunning = "not started";
    private volatile @Nullable PluginContext context;

    /** A call that may throw anything. */
    @FunctionalInterface
    interface Call {
        void run() throws Exception;
    }

    /** How long a stage may take, and the timer that holds it to that. */
    record Limit(Workers timer, Duration timeout) {}

    ManagedPlugin(Plugin plugin) {
        this.plugin = plugin;
        this.name = plugin.name();
        this.failures = new FailureLog("Plugin " + name);
    }

    boolean running() {
        return notRunning == null;
    }

    void start(PluginContext context) {
        this.context = context;
        try {
            plugin.start(context);
            notRunning = null;
        } catch (Exception | Error e) {
            notRunning = "failed to start: " + e;
            record("start", e);
            tell("stop", plugin::stop);
        }
    }

    void stop() {
        if (running()) {
            notRunning = "stopped";
            tell("stop", plugin::stop);
        }
    }

    void tell(String what, Call call) {
        try {
            call.run();
        } catch (Exception | Error e) {
            record(what, e);
        }
    }

    /**
     * The plugin's answer, which fails if the plugin is not running, throws or is late. Give no limit where nobody
     * waits: nothing would then bound the timers.
     */
    <T> CompletableFuture<T> ask(String what, @Nullable Limit limit, Supplier<CompletionStage<? extends T>> call) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        if (!running()) {
            fail(answer, what, new BrokerException("plugin " + name + " is not running: " + notRunning));
            return answer;
        }
        try {
            call.get().whenComplete((value, failure) -> {
                if (failure == null) {
                    answer.complete(value);
                } else {
                    fail(answer, what, failure);
                }
            });
        } catch (Exception | Error e) {
            fail(answer, what, e);
        }
        if (limit != null && !answer.isDone()) {
            Runnable late =
                    () -> fail(answer, what, new TimeoutException("no answer in " + limit.timeout.toMillis() + " ms"));
            ScheduledFuture<?> alarm = limit.timer.after(limit.timeout, late);
            answer.whenComplete((value, failure) -> alarm.cancel(false));
        }
        return answer;
    }

    PluginStatus status() {
        Map<String, Object> details = new LinkedHashMap<>();
        if (running()) {
            tell("status", () -> details.putAll(plugin.status()));
        }
        return new PluginStatus(name, notRunning, Collections.unmodifiableMap(details));
    }

    private void record(String what, Throwable failure) {
        failures.add(what, failure);
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        PluginContext broker = context;
        if (broker != null && cause != null && FatalErrors.isOfTheJvm(cause)) {
            broker.fail(cause);
        }
    }

    private void fail(CompletableFuture<?> answer, String what, Throwable failure) {
        if (!answer.isDone()) {
            record(what, failure);
            answer.completeExceptionally(failure);
        }
    }
}
