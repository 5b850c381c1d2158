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
import java.util.List;

/** The wire form of a message: a type, then its fields. Each message has exactly one encoding. */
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

    public static byte[] encode(SkipGraphMessage message) {
        WireWriter out = new WireWriter();
        if (message instanceof Link link) {
            writePosition(out.number(LINK), link.key()).number(link.level());
        } else if (message instanceof Linked linked) {
            writePosition(out.number(LINKED), linked.key()).number(linked.level());
            out.list(linked.links(), link -> writePosition(out, link));
        } else if (message instanceof Unlink unlink) {
            writePosition(out.number(UNLINK), unlink.key()).number(unlink.level());
            writePosition(out, unlink.link());
        } else if (message instanceof Unlinked unlinked) {
            writePosition(out.number(UNLINKED), unlinked.key()).number(unlinked.level());
        } else if (message instanceof Scan scan) {
            writeScan(out, scan);
        } else {
            writeAnswer(out, (Answer) message);
        }
        return out.toByteArray();
    }

    /** @throws IllegalArgumentException if the bytes are not exactly one well-formed message */
    public static SkipGraphMessage decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        int type = in.numberUpTo(MAX_COUNT, "the type");
        SkipGraphMessage message = switch (type) {
            case LINK -> new Link(readHeldKey(in), readLevel(in));
            case LINKED -> readLinked(in);
            case UNLINK -> readUnlink(in);
            case UNLINKED -> new Unlinked(readHeldKey(in), readLevel(in));
            case QUERY -> readScan(in, new Query(in.numberUpTo(Integer.MAX_VALUE, "the byte limit")));
            case MULTICAST -> readScan(in, new Multicast(in.bytes()));
            case ANSWER -> readAnswer(in);
            default -> throw in.malformed("type " + type + " is unknown");
        };
        in.requireEnd();
        return message;
    }

    private static Linked readLinked(WireReader in) {
        Position key = readHeldKey(in);
        int level = readLevel(in);
        List<Position> links = in.list(() -> readLinkOf(in, key));
        in.require(!links.isEmpty() && level + links.size() <= MembershipVector.LEVELS, "the links fit no levels");
        return new Linked(key, level, links);
    }

    private static Unlink readUnlink(WireReader in) {
        Position key = readHeldKey(in);
        return new Unlink(key, readLevel(in), readLinkOf(in, key));
    }

    private static void writeScan(WireWriter out, Scan scan) {
        if (scan.purpose() instanceof Query query) {
            out.number(QUERY).number(query.maxBytes());
        } else {
            out.number(MULTICAST).bytes(((Multicast) scan.purpose()).payload());
        }
        out.brokerId(scan.origin()).number(scan.id());
        out.number(scan.depth()).number(scan.hops()).number(scan.foundBytes());
        out.list(scan.spans(), span -> writePosition(writePosition(out, span.from()), span.to()));
    }

    private static Scan readScan(WireReader in, Purpose purpose) {
        return new Scan(
                in.brokerId(),
                in.number(),
                purpose,
                in.numberUpTo(MAX_COUNT, "the depth"),
                in.numberUpTo(MAX_COUNT, "the hop count"),
                in.numberUpTo(purpose instanceof Query query ? query.maxBytes() : 0, "the count of bytes found"),
                in.list(() -> readSpan(in)));
    }

    private static Span readSpan(WireReader in) {
        Span span = new Span(readPosition(in), readPosition(in));
        in.require(span.from().isBefore(span.to()), "a span is empty");
        return span;
    }

    private static void writeAnswer(WireWriter out, Answer answer) {
        out.number(ANSWER).number(answer.id()).number(answer.depth()).number(answer.hops());
        out.number(answer.children()).number(answer.truncated() ? 1 : 0);
        out.list(answer.keys(), key -> out.bytes(key.bytes()));
    }

    private static Answer readAnswer(WireReader in) {
        return new Answer(
                in.number(),
                in.numberUpTo(MAX_COUNT, "the depth"),
                in.numberUpTo(MAX_COUNT, "the hop count"),
                in.numberUpTo(MAX_COUNT, "the count of children"),
                in.numberUpTo(1, "the truncation flag") == 1,
                in.list(() -> Key.of(in.bytes())));
    }

    private static WireWriter writePosition(WireWriter out, Position position) {
        if (position.equals(Position.END)) {
            return out.number(END);
        }
        out.number(BELOW_KEY + position.incarnation()).bytes(position.key().bytes());
        return position.incarnation() == 0 ? out : out.brokerId(position.owner());
    }

    private static Position readPosition(WireReader in) {
        long tag = in.number();
        if (tag == END) {
            return Position.END;
        }
        Key key = Key.of(in.bytes());
        return tag == BELOW_KEY ? Position.below(key) : Position.of(key, in.brokerId(), tag - BELOW_KEY);
    }

    private static Position readHeldKey(WireReader in) {
        Position key = readPosition(in);
        in.require(key.incarnation() > 0, "a key has no owner");
        return key;
    }

    private static Position readLinkOf(WireReader in, Position key) {
        Position link = readPosition(in);
        in.require(link.incarnation() > 0 || link.equals(Position.END), "a link has no owner");
        in.require(key.isBefore(link), "a link points backwards");
        return link;
    }

    private static int readLevel(WireReader in) {
        return in.numberUpTo(MembershipVector.LEVELS - 1, "the level");
    }
}
