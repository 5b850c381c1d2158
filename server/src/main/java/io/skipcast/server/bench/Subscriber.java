package io.skipcast.server.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Subscribes to its share of the topics, and checks every message against what was published. */
final class Subscriber extends LoadClient {
    private static final int FILTERS_PER_BATCH = 100;

    private final int index;
    private final Arrivals arrivals;
    private int filtersSent;
    private int filtersInBatch;
    private int confirmationsAwaited;

    // Messages of one stream mostly come in runs, so this saves the divisions.
    private int lastStream = -1;
    private int lastSlot = -1;
    private @Nullable LoadPublisher lastPublisher;

    Subscriber(Hub hub, InetSocketAddress address, int index) throws IOException {
        super(hub, address, hub.names.clientId('s', index), hub.workload.persistent);
        this.index = index;
        arrivals = new Arrivals(hub.workload.idle ? 0 : hub.layout.slots());
    }

    void subscribe() {
        writeBatch(out());
        flush();
    }

    @Override
    public void subscribed() {
        if (--confirmationsAwaited == 0) {
            hub.tally.subscribed += filtersInBatch;
            writeBatch(hub.buffers.out);
        }
    }

    @Override
    public void message(ByteBuffer in, int payload, int length) {
        Tally tally = hub.tally;
        if (length != hub.workload.payloadBytes) {
            tally.unexpected++;
            return;
        }
        int stream = Stamp.stream(in, payload);
        int sequence = Stamp.sequence(in, payload);
        LoadPublisher publisher = publisherOf(stream);
        if (publisher == null || !publisher.hasSent(stream, sequence)) {
            tally.unexpected++;
            return;
        }
        if (!tally.count(arrivals.record(lastSlot, sequence))) {
            return;
        }
        publisher.delivered(stream, sequence);
        if (tally.measuring) {
            tally.latencyNanos.recordValue(Math.max(0, readNanos - Stamp.nanos(in, payload)));
        }
    }

    private @Nullable LoadPublisher publisherOf(int stream) {
        if (stream != lastStream) {
            lastStream = stream;
            lastSlot = hub.publishers.isEmpty() ? -1 : hub.layout.slot(index, stream);
            lastPublisher = lastSlot < 0 ? null : hub.publishers.get(stream % hub.publishers.size());
        }
        return lastPublisher;
    }

    private void writeBatch(ByteBuffer out) {
        filtersInBatch = Math.min(FILTERS_PER_BATCH, hub.layout.filtersOf(index) - filtersSent);
        for (int i = 0; i < filtersInBatch; i++, filtersSent++) {
            hub.protocol.subscribe(out, hub.layout.filter(index, filtersSent), filtersSent);
        }
        if (filtersInBatch > 0) {
            confirmationsAwaited = hub.protocol.endSubscriptions(out, filtersInBatch);
        }
    }
}
