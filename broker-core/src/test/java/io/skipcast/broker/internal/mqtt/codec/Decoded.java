package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import java.util.ArrayList;
import java.util.List;

/** Feeds a byte stream to a decoder in pieces, and keeps what comes out. */
final class Decoded implements PacketHandler {
    static final long NOW_MILLIS = 1_000_000;
    static final int ALIASES = 8;

    final List<Object> packets = new ArrayList<>();

    private final PacketDecoder decoder = new PacketDecoder(this, ALIASES, () -> NOW_MILLIS);
    private final PacketWriter stream = new PacketWriter(64);
    private int position;

    record Published(InternalMessage message, int packetId) {}

    Decoded feed(byte[] piece) {
        stream.writeBytes(piece);
        while (position < stream.size()) {
            int length = decoder.packetBytes(stream.array(), position, stream.size());
            if (length == PacketDecoder.INCOMPLETE || length > stream.size() - position) {
                break;
            }
            decoder.decode(new PacketReader().over(stream.array(), position, position + length));
            position += length;
        }
        return this;
    }

    @Override
    public void connect(Connect packet) {
        packets.add(packet);
    }

    @Override
    public void publish(InternalMessage message, int packetId) {
        packets.add(new Published(message, packetId));
    }

    @Override
    public void acknowledge(int type, int packetId, boolean failed) {
        packets.add(List.of(type, packetId, failed));
    }

    @Override
    public void subscribe(int packetId, List<SubscribeOptions> subscriptions) {
        packets.add(List.of(packetId, subscriptions));
    }

    @Override
    public void unsubscribe(int packetId, List<Filter> filters) {
        packets.add(List.of(packetId, filters));
    }

    @Override
    public void reauthenticate(String method, byte[] data) {
        packets.add(List.of(method, data));
    }

    @Override
    public void ping() {
        packets.add("ping");
    }

    @Override
    public void disconnect(boolean publishWill, long sessionExpirySeconds) {
        packets.add(List.of(publishWill, sessionExpirySeconds));
    }
}
