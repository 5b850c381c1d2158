package io.skipcast.node.model;

/**
 * Against whom a retained message counts.
 *
 * @param user empty for anonymous clients, plugins and the application
 * @param promised true for a will, which was accepted at CONNECT, so that the user's limit cannot refuse it now
 */
public record Author(String user, boolean promised) {}
