package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.TopicLevel;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PresenceFormat;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;

/** Presence events with EMQX's topics and fields. */
record JsonPresence(String broker, boolean wantedHere) implements PresenceFormat {
    @Override
    public InternalMessage connected(ConnectRequest client) {
        return event(client, "connected", fieldsOf(client));
    }

    @Override
    public InternalMessage disconnected(ConnectRequest client, String reason) {
        return event(client, "disconnected", fieldsOf(client).put("reason", reason));
    }

    @Override
    public InternalMessage stamped(InternalMessage event, long epochMillis) {
        return message(event.topic(), new JsonObject(Buffer.buffer(event.payload())).put("ts", epochMillis));
    }

    private static JsonObject fieldsOf(ConnectRequest client) {
        return new JsonObject().put("clientid", client.clientId()).put("username", client.user());
    }

    private InternalMessage event(ConnectRequest client, String kind, JsonObject fields) {
        return message(PREFIX + broker + "/clients/" + TopicLevel.encode(client.clientId()) + "/" + kind, fields);
    }

    private static InternalMessage message(String topic, JsonObject fields) {
        return InternalMessage.of(topic, fields.toBuffer().getBytes(), 1, false);
    }
}
