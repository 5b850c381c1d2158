package io.skipcast.broker.internal.mqtt.transport;

/** A connected client, and what waits in its connection because it reads or acknowledges too slowly. */
public record SlowClient(String clientId, String address, int queuedMessages, long queuedBytes) {}
