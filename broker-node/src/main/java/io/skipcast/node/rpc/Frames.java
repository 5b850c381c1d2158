package io.skipcast.node.rpc;

import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Packs all that one turn sends to a broker into one frame per lane, and unpacks the frames that arrive. A frame is a
 * run of items, each led by its {@link Kind}.
 */
public final class Frames {
    private static final int FULL_FRAME_BYTES = 128 << 10;
    private static final Kind[] KINDS = Kind.values();
    private static final Lane[] LANES = Lane.values();

    /** The first two make up the reliable channels. The others may be lost, and have readers of their own. */
    public enum Kind {
        SEGMENT,
        SEGMENTS_RECEIVED,
        HEARTBEAT,
        ECHO,
        PUBLISH,
        PUBLISHES_RECEIVED
    }

    /** Reads exactly one item. */
    @FunctionalInterface
    public interface ItemReader {
        void read(long from, WireReader in);
    }

    @FunctionalInterface
    interface MessageReader {
        void read(long from, Lane lane, byte[] message);
    }

    private final Network network;
    private final Stats stats;
    private final Map<Long, Peer> peers = new LinkedHashMap<>();
    private final List<Peer> busy = new ArrayList<>();
    private final Map<Kind, ItemReader> readers = new EnumMap<>(Kind.class);
    private MessageReader messages = (from, lane, message) -> {};

    private final class Peer {
        final long id;
        final WireWriter[] frames =
                Stream.of(LANES).map(lane -> new WireWriter()).toArray(WireWriter[]::new);
        final Channel[] channels = Stream.of(LANES)
                .map(lane -> new Channel(() -> item(lane, Kind.SEGMENT)))
                .toArray(Channel[]::new);
        boolean listed;

        Peer(long id) {
            this.id = id;
        }

        WireWriter item(Lane lane, Kind kind) {
            markBusy();
            if (frames[lane.ordinal()].size() >= FULL_FRAME_BYTES) {
                send(lane);
            }
            return frames[lane.ordinal()].writeByte(kind.ordinal());
        }

        void markBusy() {
            if (!listed) {
                listed = true;
                busy.add(this);
            }
        }

        void send(Lane lane) {
            WireWriter frame = frames[lane.ordinal()];
            if (frame.size() > 0) {
                stats.add(Count.LINK_BYTES_SENT, frame.size());
                network.send(id, lane, frame.toByteArray());
                if (frame.size() > 2 * FULL_FRAME_BYTES) {
                    frames[lane.ordinal()] = new WireWriter();
                }
                frame.clear();
            }
        }
    }

    public Frames(Network network, Stats stats) {
        this.network = network;
        this.stats = stats;
    }

    public void on(Kind kind, ItemReader reader) {
        readers.put(kind, reader);
    }

    /** Starts an item that may be lost. The caller writes the rest of it at once. */
    public WireWriter item(long to, Lane lane, Kind kind) {
        return peer(to).item(lane, kind);
    }

    /** @throws MalformedException at the first item that cannot be read */
    public void receive(long from, Lane lane, byte[] frame) {
        WireReader in = new WireReader(frame);
        while (in.remaining() > 0) {
            Kind kind = KINDS[in.readBelow(KINDS.length)];
            switch (kind) {
                case SEGMENT -> receiveSegment(peer(from), lane, in);
                case SEGMENTS_RECEIVED ->
                    peer(from).channels[in.readBelow(LANES.length)].acknowledged(in.readVarLong());
                default -> Objects.requireNonNull(readers.get(kind)).read(from, in);
            }
        }
    }

    public void tick(long nowMillis) {
        for (Peer peer : peers.values()) {
            for (Channel channel : peer.channels) {
                channel.tick(nowMillis);
            }
        }
    }

    public void flush() {
        for (Peer peer : busy) {
            for (Lane lane : LANES) {
                peer.channels[lane.ordinal()]
                        .takeAcknowledgement()
                        .ifPresent(count -> peer.item(Lane.CONTROL, Kind.SEGMENTS_RECEIVED)
                                .writeByte(lane.ordinal())
                                .writeVarLong(count));
            }
            for (Lane lane : LANES) {
                peer.send(lane);
            }
            peer.listed = false;
        }
        busy.clear();
    }

    void onMessage(MessageReader reader) {
        messages = reader;
    }

    void sendReliably(long to, Lane lane, byte[] message) {
        peer(to).channels[lane.ordinal()].send(message);
    }

    /** Drops what waits for a broker that will not be back under this id. */
    public void forget(long id) {
        peers.remove(id);
    }

    private void receiveSegment(Peer peer, Lane lane, WireReader in) {
        peer.markBusy();
        byte[] message = peer.channels[lane.ordinal()].receive(in);
        if (message != null) {
            messages.read(peer.id, lane, message);
        }
    }

    private Peer peer(long id) {
        return peers.computeIfAbsent(id, Peer::new);
    }
}
