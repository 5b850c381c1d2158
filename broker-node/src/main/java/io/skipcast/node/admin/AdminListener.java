package io.skipcast.node.admin;

import io.skipcast.node.client.TracePage;
import java.util.Optional;

/** What operators want to know that only the program around the node has. */
public interface AdminListener {
    /** The release that the broker runs. */
    default String version() {
        return "unknown";
    }

    /** Asked once, when the node is made. Give each incarnation the same one. */
    default EventLog events() {
        return new EventLog();
    }

    /**
     * Has the connections with a client id record what happens to them, for some seconds more. Gives what they have recorded
     * from a place on, or nothing if no more clients can be followed.
     */
    default Optional<TracePage> follow(String clientId, long from) {
        return Optional.empty();
    }
}
