package io.skipcast.node.coordinator;

import io.skipcast.node.routing.RouteTrace;
import org.jspecify.annotations.Nullable;

/** One topic's placement, and its route unless the lookup did not finish in time. */
public record TopicDetail(TopicView placement, @Nullable RouteTrace route) {}
