package io.skipcast.server.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * A subscriber that comes and goes while one publisher sends on one topic. It is owed all that is published from its
 * SUBACK until it is told to leave, and stays until it has that.
 */
final class Visitor extends LoadClient {
    private static final int UNKNOWN = Integer.MAX_VALUE;

    private final Arrivals arrivals = new Arrivals(1);
    private int sentAtSubAck = UNKNOWN;

    // The sequences that are due to it so far: from the first, and up to but not including the end.
    private int first = UNKNOWN;
    private int end;
    private int received;
    private boolean leaving;

    Visitor(Hub hub, InetSocketAddress address, int index) throws IOException {
        super(hub, address, hub.names.clientId('v', index), false);
    }

    @Override
    public void connected(int receiveMaximum) {
        super.connected(receiveMaximum);
        hub.protocol.subscribe(hub.buffers.out, 0, 0);
        hub.protocol.endSubscriptions(hub.buffers.out, 1);
    }

    @Override
    public void subscribed() {
        sentAtSubAck = sent();
        hub.tally.joins++;
    }

    @Override
    public void message(ByteBuffer in, int payload, int length) {
        Tally tally = hub.tally;
        int sequence = length == hub.workload.payloadBytes ? Stamp.sequence(in, payload) : -1;
        if (sequence < 0 || sequence >= sent() || Stamp.stream(in, payload) != 0) {
            tally.unexpected++;
            return;
        }
        if (received == 0 && sequence < first && first != UNKNOWN) {
            // It was under way at the SUBACK, and comes only after what is owed has been counted.
            tally.due += first - sequence;
            first = sequence;
        }
        owe(sequence, sequence + 1);
        if (sequence < first) {
            tally.reordered++;
        } else if (tally.count(arrivals.record(0, sequence - first))) {
            received++;
        }
    }

    void leave() {
        leaving = true;
        if (sentAtSubAck != UNKNOWN) {
            owe(sentAtSubAck, sent());
        }
        served();
    }

    @Override
    void served() {
        if (leaving && sentAtSubAck != UNKNOWN && (first == UNKNOWN || received == end - first) && !isClosed()) {
            close();
            hub.tally.connected--;
        }
    }

    private void owe(int from, int until) {
        if (first == UNKNOWN) {
            first = Math.min(from, sentAtSubAck);
            end = first;
        }
        hub.tally.due += Math.max(0, until - end);
        end = Math.max(end, until);
    }

    private int sent() {
        return (int) hub.tally.published;
    }
}
