package io.skipcast.broker.internal.config;

/**
 * One row of the table of settings. An empty default means that there is none.
 *
 * @param secret whether the value must never be shown
 */
public record Setting<T>(
        String key,
        Type<T> type,
        String embeddedDefault,
        String standaloneDefault,
        boolean secret,
        String description) {}
