package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skipcast.server.bench.Names;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Durable pairs in JetStream's own protocol: each publish is acknowledged by a stream on files, and each subscriber has a
 * durable consumer that it acknowledges. It needs as many publishers and subscribers as topics.
 */
final class JetStream extends Nats {
    static final int COPIES = 2;

    /** Limits, unlike interest, delete nothing for each acknowledgement. */
    private static final String STREAM = """
            {"name":"%s","subjects":[%s],"storage":"file","retention":"limits","num_replicas":%d,"placement":{"tags":["%s"]}}""";

    /** It pushes, so no requests are needed, and one acknowledgement covers all before it. It has its stream's copies. */
    private static final String CONSUMER = """
            {"stream_name":"%s","config":{"durable_name":"c%d","filter_subject":"%s","deliver_subject":"%s","ack_policy":"all"}}""";

    private static final byte[] PUB = ascii("PUB ");
    private static final byte[] EMPTY_PAYLOAD = ascii(" 0\r\n\r\n");
    private static final byte[] REFUSAL = ascii("{\"error\"");

    private final Names names;
    private final String receipts;
    private final String deliveries;
    private final byte[] receiptHead;

    // Where the last delivery of a read has its subject for the acknowledgement.
    private int replyStart;
    private int replyEnd;

    /** Creates the streams and consumers. */
    JetStream(Names names, int payloadBytes, List<Integer> ports) throws IOException {
        super(names, payloadBytes);
        this.names = names;
        receipts = "r" + names.prefix('.');
        deliveries = "d" + names.prefix('.');
        receiptHead = ascii(" " + receipts);
        try (JetStreamApi api = new JetStreamApi(ports.get(0))) {
            declare(api, ports.size());
        }
    }

    /** Marks a server and the next, so that a stream's copies lie where its publishers and its subscribers are. */
    static String tag(int server) {
        return "pair" + server;
    }

    @Override
    public void subscribe(ByteBuffer out, int topic, int number) {
        out.put(ascii("SUB " + subject(deliveries, topic) + " " + number + "\r\n"));
    }

    @Override
    public void advertise(ByteBuffer out, int topic) {
        out.put(ascii("SUB " + subject(receipts, topic) + " 0\r\n"));
    }

    @Override
    public void decode(ByteBuffer in, ByteBuffer out, Listener listener) throws IOException {
        replyEnd = 0;
        super.decode(in, out, listener);
        if (replyEnd > 0) {
            out.put(PUB).put(in.slice(replyStart, replyEnd - replyStart)).put(EMPTY_PAYLOAD);
        }
    }

    @Override
    void putReplySubject(ByteBuffer out, int topic) {
        names.putNumber(out.put(receiptHead), topic);
    }

    @Override
    void receive(ByteBuffer in, int line, int payload, int length, Listener listener) throws IOException {
        if (in.get(line + "MSG ".length()) != receipts.charAt(0)) {
            replyEnd = spaceBefore(in, payload);
            replyStart = spaceBefore(in, replyEnd) + 1;
            listener.message(in, payload, length);
        } else if (length >= REFUSAL.length && in.slice(payload, REFUSAL.length).equals(ByteBuffer.wrap(REFUSAL))) {
            throw new IOException("the broker refused a publish: " + US_ASCII.decode(in.slice(payload, length)));
        } else {
            listener.acknowledged();
        }
    }

    private void declare(JetStreamApi api, int servers) throws IOException {
        String prefix = names.prefix('.');
        // One for each pair of neighbours. More streams are no faster, and take longer to create.
        int streams = servers;
        Map<String, String> streamRequests = new HashMap<>();
        Map<String, String> consumerRequests = new HashMap<>();
        for (int i = 0; i < Math.min(streams, names.topics()); i++) {
            String stream = names.prefix('_') + i;
            int[] topics = IntStream.iterate(i, topic -> topic < names.topics(), topic -> topic + streams)
                    .toArray();
            String subjects = IntStream.of(topics)
                    .mapToObj(topic -> '"' + subject(prefix, topic) + '"')
                    .collect(Collectors.joining(","));
            streamRequests.put(
                    "STREAM.CREATE." + stream, STREAM.formatted(stream, subjects, Math.min(COPIES, servers), tag(i)));
            for (int topic : topics) {
                consumerRequests.put(
                        "CONSUMER.DURABLE.CREATE." + stream + ".c" + topic,
                        CONSUMER.formatted(stream, topic, subject(prefix, topic), subject(deliveries, topic)));
            }
        }
        api.request(streamRequests);
        api.request(consumerRequests);
    }

    private String subject(String prefix, int topic) {
        ByteBuffer number = ByteBuffer.allocate(names.digits());
        names.putNumber(number, topic);
        return prefix + US_ASCII.decode(number.flip());
    }

    private static int spaceBefore(ByteBuffer in, int end) {
        int at = end - 1;
        while (in.get(at) != ' ') {
            at--;
        }
        return at;
    }
}
