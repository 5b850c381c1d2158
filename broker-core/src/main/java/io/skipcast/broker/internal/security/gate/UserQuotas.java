package io.skipcast.broker.internal.security.gate;

import io.skipcast.broker.internal.concurrent.RateLimit;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Each signed-in user's connections and publish rate on this broker. Safe to use from any thread. */
public final class UserQuotas {
    public static final int UNLIMITED = Integer.MAX_VALUE;

    private static final long RATE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final int maxConnections;
    private final int publishesPerSecond;
    private final Stats stats;
    private final Map<String, Usage> byUser = new HashMap<>();

    /** When each user's last connection ended, oldest first. Its rate is kept a while, or reconnecting would renew it. */
    private final Map<String, Long> leftAtNanos = new LinkedHashMap<>();

    /** One connection's part in its user's quotas. */
    public interface Share {
        /** Anonymous clients are strangers to each other, so only the broker's own limits hold them. */
        Share ANONYMOUS = new Share() {};

        default int publishesPerSecond() {
            return UNLIMITED;
        }

        default boolean takePublish(long uptimeMillis) {
            return takePublishes(1, uptimeMillis);
        }

        /** Takes none if they would put the user over its rate, which is counted. */
        default boolean takePublishes(int count, long uptimeMillis) {
            return true;
        }

        /** Call it once, when the connection ends. */
        default void release() {}
    }

    private record Usage(Map<String, Integer> connectionsById, RateLimit rate) {}

    public UserQuotas(int maxConnections, int publishesPerSecond, Stats stats) {
        this.maxConnections = maxConnections;
        this.publishesPerSecond = publishesPerSecond;
        this.stats = stats;
    }

    /** Null if the user has all its connections, which is counted. A client may always replace its own connection. */
    public synchronized @Nullable Share take(String user, String clientId) {
        if (user.isEmpty()) {
            return Share.ANONYMOUS;
        }
        forgetIdleUsers();
        leftAtNanos.remove(user);
        Usage usage =
                byUser.computeIfAbsent(user, name -> new Usage(new HashMap<>(2), new RateLimit(publishesPerSecond)));
        if (usage.connectionsById.size() >= maxConnections && !usage.connectionsById.containsKey(clientId)) {
            stats.add(Count.REFUSED_USER_CONNECTIONS, 1);
            return null;
        }
        usage.connectionsById.merge(clientId, 1, Integer::sum);
        return new Share() {
            @Override
            public int publishesPerSecond() {
                return publishesPerSecond;
            }

            @Override
            public boolean takePublishes(int count, long uptimeMillis) {
                return publishesPerSecond == UNLIMITED || withinRate(usage, count, uptimeMillis);
            }

            @Override
            public void release() {
                giveBack(user, usage, clientId);
            }
        };
    }

    private boolean withinRate(Usage usage, int count, long uptimeMillis) {
        synchronized (usage.rate) {
            if (usage.rate.take(count, uptimeMillis)) {
                return true;
            }
        }
        stats.add(Count.REFUSED_USER_PUBLISH_RATE, 1);
        return false;
    }

    private synchronized void giveBack(String user, Usage usage, String clientId) {
        usage.connectionsById.computeIfPresent(clientId, (id, count) -> count == 1 ? null : count - 1);
        if (usage.connectionsById.isEmpty()) {
            leftAtNanos.put(user, System.nanoTime());
        }
        forgetIdleUsers();
    }

    private void forgetIdleUsers() {
        long now = System.nanoTime();
        for (Iterator<Map.Entry<String, Long>> idle = leftAtNanos.entrySet().iterator(); idle.hasNext(); ) {
            Map.Entry<String, Long> oldest = idle.next();
            if (now - oldest.getValue() < RATE_PERIOD_NANOS) {
                return;
            }
            byUser.remove(oldest.getKey());
            idle.remove();
        }
    }
}
