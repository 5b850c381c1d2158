package io.skipcast.server.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** As much of an MQTT 3.1.1 or 5 client as a load needs. */
final class Mqtt implements Protocol {
    private static final int CONNECT = 1;
    private static final int CONNACK = 2;
    private static final int PUBLISH = 3;
    private static final int PUBACK = 4;
    private static final int PUBREC = 5;
    private static final int PUBREL = 6;
    private static final int PUBCOMP = 7;
    private static final int SUBSCRIBE = 8;
    private static final int SUBACK = 9;
    private static final int DISCONNECT = 14;
    private static final int PACKET_IDS = 65_535;
    private static final int FIRST_REFUSAL = 0x80;
    private static final int SESSION_EXPIRY = 0x11;
    private static final int RECEIVE_MAXIMUM = 0x21;
    private static final int SESSION_SECONDS = 3_600;

    private final Target target;
    private final Names names;
    private final boolean mqtt5;
    private final int qos;
    private final byte[] prefix;
    private final byte[] publishHead;

    Mqtt(Target target, Workload workload, Names names) {
        this.target = target;
        this.names = names;
        mqtt5 = target.mqtt5;
        qos = workload.qos;
        prefix = names.prefix('/').getBytes(StandardCharsets.UTF_8);
        int topicBytes = prefix.length + names.digits();
        ByteBuffer head = ByteBuffer.allocate(7 + prefix.length);
        head.put((byte) (PUBLISH << 4 | qos << 1 | (workload.retain ? 1 : 0)));
        putLength(head, 2 + topicBytes + (qos > 0 ? 2 : 0) + (mqtt5 ? 1 : 0) + workload.payloadBytes);
        head.putShort((short) topicBytes).put(prefix);
        publishHead = Arrays.copyOf(head.array(), head.position());
    }

    @Override
    public void connect(ByteBuffer out, String clientId, boolean persistent) {
        List<byte[]> texts = Stream.of(clientId, target.user, target.password)
                .filter(Objects::nonNull)
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toList();
        int properties = !mqtt5 ? 0 : persistent ? 6 : 1;
        putLength(
                out.put((byte) (CONNECT << 4)),
                10
                        + properties
                        + texts.stream().mapToInt(text -> 2 + text.length).sum());
        out.putShort((short) 4).put("MQTT".getBytes(StandardCharsets.UTF_8)).put((byte) (mqtt5 ? 5 : 4));
        out.put((byte)
                ((target.user != null ? 0x80 : 0) | (target.password != null ? 0x40 : 0) | (persistent ? 0 : 2)));
        out.putShort((short) 0); // No keep-alive, so no pings.
        if (mqtt5) {
            out.put((byte) (properties - 1));
            if (persistent) {
                out.put((byte) SESSION_EXPIRY).putInt(SESSION_SECONDS);
            }
        }
        texts.forEach(text -> out.putShort((short) text.length).put(text));
    }

    @Override
    public void subscribe(ByteBuffer out, int topic, int number) {
        int filterBytes = prefix.length + (topic == Layout.ALL_TOPICS ? 1 : names.digits());
        putLength(out.put((byte) (SUBSCRIBE << 4 | 2)), 5 + (mqtt5 ? 1 : 0) + filterBytes);
        putPacketId(out, number);
        putNoProperties(out);
        out.putShort((short) filterBytes).put(prefix);
        if (topic == Layout.ALL_TOPICS) {
            out.put((byte) '+');
        } else {
            names.putNumber(out, topic);
        }
        out.put((byte) qos);
    }

    @Override
    public int endSubscriptions(ByteBuffer out, int count) {
        return count;
    }

    @Override
    public void beginPublish(ByteBuffer out, int topic, long number) {
        names.putNumber(out.put(publishHead), topic);
        if (qos > 0) {
            putPacketId(out, number);
        }
        putNoProperties(out);
    }

    @Override
    public void disconnect(ByteBuffer out) {
        out.putShort((short) (DISCONNECT << 12));
    }

    @Override
    public void decode(ByteBuffer in, ByteBuffer out, Listener listener) throws IOException {
        int start = in.position();
        int limit = in.limit();
        for (int body = afterLength(in, start + 1); body > 0; body = afterLength(in, start + 1)) {
            int end = body + length(in, start + 1);
            if (end > limit) {
                break;
            }
            int header = in.get(start) & 0xFF;
            if (header >> 4 == PUBLISH) {
                deliver(header >> 1 & 3, in, body, end, out, listener);
            } else {
                handle(header >> 4, in, body, end, out, listener);
            }
            start = end;
        }
        in.position(start);
    }

    private void deliver(int level, ByteBuffer in, int body, int end, ByteBuffer out, Listener listener)
            throws IOException {
        int at = body + 2 + in.getChar(body);
        if (level > 0) {
            answer(out, (level == 1 ? PUBACK : PUBREC) << 4, in.getChar(at));
            at += 2;
        }
        if (mqtt5) {
            at = afterLength(in, at) + length(in, at);
        }
        listener.message(in, at, end - at);
    }

    private void handle(int type, ByteBuffer in, int body, int end, ByteBuffer out, Listener listener)
            throws IOException {
        switch (type) {
            case CONNACK -> {
                refuseIf(in.get(body + 1) != 0, "the connection", in.get(body + 1));
                listener.connected(mqtt5 ? receiveMaximum(in, afterLength(in, body + 2), end) : PACKET_IDS);
            }
            case SUBACK -> {
                refuseIf((in.get(end - 1) & FIRST_REFUSAL) != 0, "a subscription", in.get(end - 1));
                listener.subscribed();
            }
            case PUBACK, PUBREC, PUBCOMP -> {
                byte reason = end - body > 2 ? in.get(body + 2) : 0;
                refuseIf((reason & FIRST_REFUSAL) != 0, "a publish", reason);
                if (type == PUBREC) {
                    answer(out, PUBREL << 4 | 2, in.getChar(body));
                } else {
                    listener.acknowledged();
                }
            }
            case PUBREL -> answer(out, PUBCOMP << 4, in.getChar(body));
            case DISCONNECT ->
                throw new IOException(
                        "the broker disconnected with code 0x%02X".formatted(end > body ? in.get(body) : 0));
            default -> throw new IOException("the answer is not MQTT");
        }
    }

    /** Properties have no common length field, so each of CONNACK's is skipped by its type. */
    private static int receiveMaximum(ByteBuffer in, int start, int end) {
        int at = start;
        while (at < end) {
            int property = in.get(at++);
            if (property == RECEIVE_MAXIMUM) {
                return in.getChar(at);
            }
            at += switch (property) {
                case 0x24, 0x25, 0x28, 0x29, 0x2A -> 1;
                case 0x13, 0x22 -> 2;
                case SESSION_EXPIRY, 0x27 -> 4;
                case 0x26 -> 4 + in.getChar(at) + in.getChar(at + 2 + in.getChar(at));
                default -> 2 + in.getChar(at);
            };
        }
        return PACKET_IDS;
    }

    private static void refuseIf(boolean refused, String what, byte code) throws IOException {
        if (refused) {
            throw new IOException("the broker refused %s with code 0x%02X".formatted(what, code));
        }
    }

    private static void answer(ByteBuffer out, int header, char packetId) {
        out.putInt(header << 24 | 2 << 16 | packetId);
    }

    private static void putPacketId(ByteBuffer out, long number) {
        out.putShort((short) (1 + number % PACKET_IDS));
    }

    private void putNoProperties(ByteBuffer out) {
        if (mqtt5) {
            out.put((byte) 0);
        }
    }

    private static void putLength(ByteBuffer out, int length) {
        int rest = length;
        for (; rest > 0x7F; rest >>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }

    /** The index after a variable-length number, or -1 if it is not all there. */
    private static int afterLength(ByteBuffer in, int start) throws IOException {
        for (int at = start; at < in.limit(); at++) {
            if (in.get(at) >= 0) {
                return at + 1;
            }
            if (at == start + 3) {
                throw new IOException("the answer is not MQTT");
            }
        }
        return -1;
    }

    private static int length(ByteBuffer in, int start) {
        int length = 0;
        for (int at = start, shift = 0; ; at++, shift += 7) {
            byte digit = in.get(at);
            length |= (digit & 0x7F) << shift;
            if (digit >= 0) {
                return length;
            }
        }
    }
}
