package io.skipcast.broker.plugin;

/**
 * A client that has been let in.
 *
 * @param user the authenticated user, or empty
 * @param address the {@code host:port} that it connects from
 */
public record Identity(String clientId, String user, String address) {}
