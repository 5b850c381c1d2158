package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Start;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ClientStream} subscribes to.
 *
 * @param query the options of all its filters apart from {@code from}, as a URL query
 * @param from null for the retained messages and then the live ones
 * @param gap why the client cannot resume, if that is known already
 */
public record StreamRequest(
        List<Filter> filters,
        String query,
        @Nullable Start from,
        @Nullable String gap) {}
