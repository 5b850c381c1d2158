package io.skipcast.kafka;

/** What a route was doing when it failed. */
enum RouteError {
    CONSUME,
    COMMIT,
    PUBLISH,
    REPLAY,
    DEAD_LETTER,
    PRODUCE,
    BUFFER_FULL,
    GROUP,
    SCHEMA_REGISTRY
}
