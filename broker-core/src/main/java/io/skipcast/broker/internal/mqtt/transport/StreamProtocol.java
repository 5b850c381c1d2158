package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import java.time.Duration;

/** What a {@link ClientStream} writes to its socket: either a refusal, or an opening and all that follows it. */
public interface StreamProtocol {
    StreamFormat format();

    Duration keepAlive();

    void writeRefusal(PacketWriter out, HttpRefusal refusal);

    void writeOpening(PacketWriter out);

    void writeKeepAlive(PacketWriter out);

    void writeEnd(PacketWriter out, HttpRefusal cause);
}
