package io.skipcast.node.model;

/** Writes the messages that say who is online. The node decides when they are published. */
public interface PresenceFormat {
    String PREFIX = "$SYS/brokers/";

    /** Whether something on this broker takes the events without subscribing, as a sink does. */
    boolean wantedHere();

    InternalMessage connected(ConnectRequest client);

    InternalMessage disconnected(ConnectRequest client, String reason);

    /** Puts the time into an event, which may have been written long before, by another broker. */
    InternalMessage stamped(InternalMessage event, long epochMillis);

    /** Whether some event's topic matches the filter. */
    static boolean isAskedFor(String filter) {
        if (!filter.startsWith("$SYS/")) {
            return false;
        }
        String[] levels = filter.split("/", -1);
        String broker = levels.length > 2 ? levels[2] : "";
        String client = levels.length > 4 ? levels[4] : "";
        String stem = PREFIX + broker + "/clients/" + client;
        return Topics.matches(filter, stem + "/connected") || Topics.matches(filter, stem + "/disconnected");
    }
}
