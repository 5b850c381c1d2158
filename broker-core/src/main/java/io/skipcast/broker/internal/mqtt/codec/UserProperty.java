package io.skipcast.broker.internal.mqtt.codec;

/** One of MQTT 5's user properties. A name may repeat, and their order matters. */
public record UserProperty(String name, String value) {}
