package io.skipcast.spring;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps a broker off the ports, the data directory and the cluster that its settings name, so that several can run at once. */
final class Isolation {
    static final String PROPERTY = "skipcast.isolated";

    private static final List<String> PLAIN_PORTS = List.of("mqtt.port", "websocket.port");
    private static final List<String> TLS_PORTS = List.of("mqtt.tls-port", "websocket.tls-port");

    private Isolation() {}

    /**
     * @param kept the keys that a test has set itself
     * @param hasFile whether a file, which cannot be seen from here, may open ports
     */
    static void apply(Map<String, String> values, Set<String> kept, boolean hasFile) {
        Map<String, String> isolated = new HashMap<>(Map.of("data-dir", ""));
        PLAIN_PORTS.forEach(key -> isolated.put(key, port(values.getOrDefault(key, hasFile ? "0" : "off"))));
        TLS_PORTS.forEach(key -> isolated.put(key, port(values.getOrDefault(key, "off"))));
        if (kept.stream().noneMatch(key -> key.startsWith("cluster.join"))) {
            values.keySet().removeIf(key -> key.startsWith("cluster.") && !kept.contains(key));
            isolated.put("cluster.join", "");
        }
        isolated.keySet().removeAll(kept);
        values.putAll(isolated);
    }

    /** What is no number stays, to be read as {@code off} or reported as a mistake. */
    private static String port(String given) {
        return given.strip().matches("\\d+") ? "0" : given;
    }
}
