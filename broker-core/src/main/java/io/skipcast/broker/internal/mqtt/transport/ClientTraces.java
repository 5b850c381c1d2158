package io.skipcast.broker.internal.mqtt.transport;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The clients that operators follow on this broker. Each is followed until nobody has read its trace for a while. For any thread. */
public final class ClientTraces {
    static final int MAX_CLIENTS = 8;
    static final long PATIENCE_MILLIS = 10_000;

    private record Followed(ClientTrace trace, long readAtMillis) {}

    /** A copy that the loops read without a lock. */
    private volatile Map<String, ClientTrace> current = Map.of();

    private final Map<String, Followed> followed = new HashMap<>();

    Map<String, ClientTrace> current() {
        return current;
    }

    /** Empty if too many others are followed. */
    synchronized Optional<ClientTrace> follow(String clientId, long nowMillis) {
        Followed before = followed.get(clientId);
        if (before == null && followed.size() >= MAX_CLIENTS) {
            return Optional.empty();
        }
        ClientTrace trace = before == null ? new ClientTrace() : before.trace;
        followed.put(clientId, new Followed(trace, nowMillis));
        if (before == null) {
            publish();
        }
        return Optional.of(trace);
    }

    synchronized void expire(long nowMillis) {
        if (followed.values().removeIf(each -> nowMillis - each.readAtMillis > PATIENCE_MILLIS)) {
            publish();
        }
    }

    private void publish() {
        current = followed.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, each -> each.getValue().trace));
    }
}
