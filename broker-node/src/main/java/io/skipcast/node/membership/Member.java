package io.skipcast.node.membership;

/**
 * One run of a broker. A broker that restarts or is evicted comes back with the same name and a new, random id.
 *
 * @param link the {@code host:port} of its broker links
 * @param mqtt the {@code host:port} that clients are told to use, or empty
 * @param websocket the URL that browsers are told to use, or empty
 * @param zone what it would fail together with, such as a rack, or empty
 */
public record Member(long id, String name, int priority, String link, String mqtt, String websocket, String zone) {
    public String host() {
        return link.substring(0, Math.max(0, link.lastIndexOf(':')));
    }
}
