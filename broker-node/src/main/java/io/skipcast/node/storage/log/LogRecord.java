package io.skipcast.node.storage.log;

import io.skipcast.node.codec.Records;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A message in a shard's log. It names the feeds that it belongs to and not their subscribers, so it costs the same for
 * any audience.
 *
 * @param id how it was routed, or {@link #LOCAL} if no other broker was sent it for the same subscribers
 * @param except the backlog of its publisher, whose No Local subscriptions pass it over, or 0
 * @param options how it is delivered, where its feeds are sessions' own
 */
public record LogRecord(
        long sequence,
        MessageId id,
        long[] feeds,
        long except,
        @Nullable DeliveryOptions options,
        InternalMessage message) {
    public static final MessageId LOCAL = new MessageId(0, 0);
    public static final long[] NO_FEEDS = {};

    static LogRecord read(WireReader in) {
        long sequence = in.readVarLong();
        MessageId id = new MessageId(in.readVarLong(), in.readVarLong());
        long[] feeds = new long[in.readCount()];
        Arrays.setAll(feeds, i -> in.readVarLong());
        long except = in.readVarLong();
        DeliveryOptions options = in.readByte() == 0 ? null : Records.read(DeliveryOptions.class, in);
        return new LogRecord(sequence, id, feeds, except, options, InternalMessage.readFrom(in));
    }

    void writeTo(WireWriter out) {
        out.writeVarLong(sequence)
                .writeVarLong(id.origin())
                .writeVarLong(id.sequence())
                .writeVarLong(feeds.length);
        for (long feed : feeds) {
            out.writeVarLong(feed);
        }
        out.writeVarLong(except).writeByte(options == null ? 0 : 1);
        if (options != null) {
            Records.write(options, out);
        }
        message.writeTo(out);
    }
}
