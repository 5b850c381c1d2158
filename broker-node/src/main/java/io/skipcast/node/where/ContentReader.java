package io.skipcast.node.where;

import java.util.function.BiConsumer;

/** Reads messages for the node, which has no JSON parser and does not know how MQTT encodes properties. */
public interface ContentReader {
    /**
     * In one pass, reports the {@linkplain Values value} of each field under {@code root} that the payload has and that is not
     * yet set. False if the payload is not one whole JSON value.
     */
    boolean readJson(byte[] payload, Field root, BiConsumer<Field, Object> found);

    /** Reports the name and value of each user property, in order. */
    void readHeaders(byte[] properties, BiConsumer<String, String> found);
}
