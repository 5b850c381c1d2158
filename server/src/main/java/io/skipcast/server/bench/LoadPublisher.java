package io.skipcast.server.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** Publishes on its streams in turn, as far as its window or its schedule allows. */
final class LoadPublisher extends LoadClient {
    private final int index;
    private final int streams;
    private final boolean closedLoop;

    /** For each message in the window, the subscribers that have yet to get it. */
    private final int[] awaited;

    private int maxUnacknowledged;
    private long allowed;
    private long sent;
    private long sentInEarlierRuns;
    private long acknowledged;
    private long completed;
    private long scheduleStartNanos;
    private boolean queued;

    LoadPublisher(Hub hub, InetSocketAddress address, int index) throws IOException {
        super(hub, address, hub.names.clientId('p', index), false);
        this.index = index;
        streams = hub.layout.streamsOf(index);
        closedLoop = hub.workload.rate == 0;
        awaited = new int[closedLoop ? Integer.highestOneBit(hub.workload.window) * 2 : 1];
    }

    @Override
    public void connected(int receiveMaximum) {
        super.connected(receiveMaximum);
        maxUnacknowledged = closedLoop ? Math.min(receiveMaximum, hub.workload.window) : receiveMaximum;
        hub.protocol.advertise(hub.buffers.out, index % hub.layout.topics());
    }

    @Override
    public void acknowledged() {
        acknowledged++;
        hub.tally.unacknowledged--;
    }

    /** Lets it publish until it has sent this many in this run. An open loop's messages are due from the given time. */
    void allow(long messages, long startNanos) {
        // A stamp's sequence number is an int.
        allowed = Math.min(sentInEarlierRuns + messages, Integer.MAX_VALUE);
        scheduleStartNanos = startNanos;
        served();
    }

    void stop() {
        allowed = 0;
        sentInEarlierRuns = sent;
    }

    boolean hasSent(int stream, int sequence) {
        return sequence >= 0 && number(stream, sequence) < sent;
    }

    /** One more subscriber has the message. */
    void delivered(int stream, int sequence) {
        if (closedLoop && --awaited[place(number(stream, sequence))] == 0) {
            slideWindow();
            served();
        }
    }

    void publish() {
        queued = false;
        ByteBuffer out = out();
        long now = System.nanoTime();
        while (out.position() < Buffers.BATCH_BYTES && mayPublish()) {
            int stream = index + (int) (sent % streams) * hub.layout.publishers();
            int topic = stream % hub.layout.topics();
            hub.protocol.beginPublish(out, topic, sent);
            Stamp.write(out, stream, (int) (sent / streams), closedLoop ? now : dueNanos());
            out.put(hub.buffers.padding);
            hub.protocol.endPublish(out);
            count(hub.layout.audienceOf(topic));
        }
        flush();
        served();
    }

    @Override
    void served() {
        if (!queued && mayPublish()) {
            queued = true;
            hub.ready.add(this);
        }
    }

    private boolean mayPublish() {
        return sent < allowed
                && sent - acknowledged < maxUnacknowledged
                && (!closedLoop || sent - completed < hub.workload.window)
                && canSend();
    }

    private void count(int audience) {
        awaited[place(sent++)] = audience;
        hub.tally.published++;
        hub.tally.due += audience;
        if (hub.workload.qos == 0) {
            acknowledged++;
        } else {
            hub.tally.unacknowledged++;
        }
        if (audience == 0) {
            slideWindow();
        }
    }

    private void slideWindow() {
        while (completed < sent && awaited[place(completed)] == 0) {
            completed++;
        }
    }

    private long dueNanos() {
        long place = (sent - sentInEarlierRuns) * hub.layout.publishers() + index;
        return scheduleStartNanos + (long) (place * 1e9 / hub.workload.rate);
    }

    private long number(int stream, int sequence) {
        return streams == 1 ? sequence : (long) sequence * streams + stream / hub.layout.publishers();
    }

    private int place(long number) {
        return (int) number & awaited.length - 1;
    }
}
