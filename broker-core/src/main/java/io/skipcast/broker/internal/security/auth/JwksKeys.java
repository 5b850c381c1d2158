package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.node.stats.LogText;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys at a JWKS URL, kept fresh in the background, so that a token with a known key never waits for them. */
final class JwksKeys {
    private static final Logger LOG = LoggerFactory.getLogger(JwksKeys.class);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(10);
    private static final Duration OUTAGE_LIMIT = Duration.ofHours(1);

    private final URI url;
    private final Duration refresh;
    private final Workers workers;
    /** The least time between two fetches, and so the time until one that failed is tried again. */
    private final Duration pause;

    private List<TokenKey> keys = List.of();
    private Deadline usable = Deadline.after(Duration.ZERO);
    private Deadline fresh = usable;
    private Deadline paused = usable;
    private @Nullable CompletableFuture<Boolean> fetching;
    private String lastProblem = "";

    JwksKeys(URI url, Duration refresh, Workers workers) {
        this.url = url;
        this.refresh = refresh;
        this.workers = workers;
        pause = Collections.min(List.of(MAX_PAUSE, refresh.dividedBy(4)));
    }

    void start() {
        fetchIfStale();
        workers.every(pause.dividedBy(4), this::fetchIfStale);
    }

    synchronized List<TokenKey> current() {
        return usable.passed() ? List.of() : keys;
    }

    /** Gives true once the keys have been fetched anew, and false if that failed or it is too soon to ask again. */
    synchronized CompletionStage<Boolean> fetch() {
        if (fetching == null && paused.passed()) {
            CompletableFuture<Boolean> result = new CompletableFuture<>();
            fetching = result;
            workers.execute(() -> result.complete(download()));
        }
        return fetching == null ? CompletableFuture.completedFuture(false) : fetching;
    }

    private synchronized void fetchIfStale() {
        if (fresh.passed()) {
            fetch();
        }
    }

    private boolean download() {
        try {
            JwksDownload.KeySet set = JwksDownload.fetch(url, workers);
            finish(set.keys(), set.skipped().isEmpty() ? "" : "some keys are left out: " + set.skipped());
            return true;
        } catch (IOException | RuntimeException e) {
            finish(null, "they cannot be fetched: " + e);
            return false;
        }
    }

    private synchronized void finish(@Nullable List<TokenKey> fetched, String problem) {
        fetching = null;
        paused = Deadline.after(pause);
        if (fetched != null) {
            keys = fetched;
            fresh = Deadline.after(refresh);
            usable = Deadline.after(refresh.plus(OUTAGE_LIMIT));
        }
        if (!problem.equals(lastProblem)) {
            lastProblem = problem;
            if (problem.isEmpty()) {
                LOG.info("The token keys at {} can be read again", url.getHost());
            } else {
                LOG.warn("The token keys at {} (auth.jwt.jwks-url): {}", url.getHost(), LogText.quote(problem));
            }
        }
    }
}
