package io.skipcast.skipgraph;

import io.skipcast.skipgraph.Messages.Answer;
import io.skipcast.skipgraph.Messages.Link;
import io.skipcast.skipgraph.Messages.Linked;
import io.skipcast.skipgraph.Messages.Multicast;
import io.skipcast.skipgraph.Messages.Purpose;
import io.skipcast.skipgraph.Messages.Query;
import io.skipcast.skipgraph.Messages.Scan;
import io.skipcast.skipgraph.Messages.Unlink;
import io.skipcast.skipgraph.Messages.Unlinked;
import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.List;

/** The wire form of a message: a type, then its fields. Each message has exactly one encoding, and needs no length before it. */
public final class SkipGraphCodec {
    private static final int LINK = 1;
    private static final int LINKED = 2;
    private static final int UNLINK = 3;
    private static final int UNLINKED = 4;
    private static final int QUERY = 5;
    private static final int MULTICAST = 6;
    private static final int ANSWER = 7;

    // A position starts with one of these, or with its incarnation plus BELOW_KEY. Heads are never sent.
    private static final int END = 0;
    private static final int BELOW_KEY = 1;

    /** Leaves room to count one more hop or depth. */
    private static final int MAX_COUNT = Integer.MAX_VALUE - 1;

    private SkipGraphCodec() {}

    public static void write(SkipGraphMessage message, WireWriter out) {
        if (message instanceof Link link) {
            writePosition(out.writeVarLong(LINK), link.key()).writeVarLong(link.level());
        } else if (message instanceof Linked linked) {
            writePosition(out.writeVarLong(LINKED), linked.key()).writeVarLong(linked.level());
            out.writeList(linked.links(), link -> writePosition(out, link));
        } else if (message instanceof Unlink unlink) {
            writePosition(out.writeVarLong(UNLINK), unlink.key()).writeVarLong(unlink.level());
            writePosition(out, unlink.link());
        } else if (message instanceof Unlinked unlinked) {
            writePosition(out.writeVarLong(UNLINKED), unlinked.key()).writeVarLong(unlinked.level());
        } else if (message instanceof Scan scan) {
            writeScan(out, scan);
        } else {
            writeAnswer(out, (Answer) message);
        }
    }

    /** @throws MalformedException if no well-formed message comes next */
    public static SkipGraphMessage read(WireReader in) {
        int type = in.readUpTo(MAX_COUNT, "the type");
        return switch (type) {
            case LINK -> new Link(readHeldKey(in), readLevel(in));
            case LINKED -> readLinked(in);
            case UNLINK -> readUnlink(in);
            case UNLINKED -> new Unlinked(readHeldKey(in), readLevel(in));
            case QUERY -> readScan(in, new Query(in.readUpTo(Integer.MAX_VALUE, "the byte limit")));
            case MULTICAST -> readScan(in, new Multicast(in.readBytes()));
            case ANSWER -> readAnswer(in);
            default -> throw new MalformedException("type " + type + " is unknown");
        };
    }

    private static Linked readLinked(WireReader in) {
        Position key = readHeldKey(in);
        int level = readLevel(in);
        List<Position> links = in.readList(() -> readLinkOf(in, key));
        in.expect(!links.isEmpty() && level + links.size() <= MembershipVector.LEVELS, "the links fit no levels");
        return new Linked(key, level, links);
    }

    private static Unlink readUnlink(WireReader in) {
        Position key = readHeldKey(in);
        return new Unlink(key, readLevel(in), readLinkOf(in, key));
    }

    private static void writeScan(WireWriter out, Scan scan) {
        if (scan.purpose() instanceof Query query) {
            out.writeVarLong(QUERY).writeVarLong(query.maxBytes());
        } else {
            out.writeVarLong(MULTICAST).writeBytes(((Multicast) scan.purpose()).payload());
        }
        out.writeLong(scan.origin()).writeVarLong(scan.id());
        out.writeVarLong(scan.depth()).writeVarLong(scan.hops()).writeVarLong(scan.foundBytes());
        out.writeList(scan.spans(), span -> writePosition(writePosition(out, span.from()), span.to()));
    }

    private static Scan readScan(WireReader in, Purpose purpose) {
        return new Scan(
                in.readLong(),
                in.readNumber(),
                purpose,
                in.readUpTo(MAX_COUNT, "the depth"),
                in.readUpTo(MAX_COUNT, "the hop count"),
                in.readUpTo(purpose instanceof Query query ? query.maxBytes() : 0, "the count of bytes found"),
                in.readList(() -> readSpan(in)));
    }

    private static Span readSpan(WireReader in) {
        Span span = new Span(readPosition(in), readPosition(in));
        in.expect(span.from().isBefore(span.to()), "a span is empty");
        return span;
    }

    private static void writeAnswer(WireWriter out, Answer answer) {
        out.writeVarLong(ANSWER)
                .writeVarLong(answer.id())
                .writeVarLong(answer.depth())
                .writeVarLong(answer.hops());
        out.writeVarLong(answer.children()).writeVarLong(answer.truncated() ? 1 : 0);
        out.writeList(answer.keys(), key -> key.writeTo(out));
    }

    private static Answer readAnswer(WireReader in) {
        return new Answer(
                in.readNumber(),
                in.readUpTo(MAX_COUNT, "the depth"),
                in.readUpTo(MAX_COUNT, "the hop count"),
                in.readUpTo(MAX_COUNT, "the count of children"),
                in.readUpTo(1, "the truncation flag") == 1,
                in.readList(() -> Key.readFrom(in)));
    }

    private static WireWriter writePosition(WireWriter out, Position position) {
        if (position.equals(Position.END)) {
            return out.writeVarLong(END);
        }
        position.key().writeTo(out.writeVarLong(BELOW_KEY + position.incarnation()));
        return position.incarnation() == 0 ? out : out.writeLong(position.owner());
    }

    private static Position readPosition(WireReader in) {
        long tag = in.readNumber();
        if (tag == END) {
            return Position.END;
        }
        Key key = Key.readFrom(in);
        return tag == BELOW_KEY ? Position.below(key) : Position.of(key, in.readLong(), tag - BELOW_KEY);
    }

    private static Position readHeldKey(WireReader in) {
        Position key = readPosition(in);
        in.expect(key.incarnation() > 0, "a key has no owner");
        return key;
    }

    private static Position readLinkOf(WireReader in, Position key) {
        Position link = readPosition(in);
        in.expect(link.incarnation() > 0 || link.equals(Position.END), "a link has no owner");
        in.expect(key.isBefore(link), "a link points backwards");
        return link;
    }

    private static int readLevel(WireReader in) {
        return in.readUpTo(MembershipVector.LEVELS - 1, "the level");
    }
}
