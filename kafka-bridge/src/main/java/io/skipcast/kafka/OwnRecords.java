package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** Marks what this cluster writes to Kafka, so that its in routes do not bring it back. */
final class OwnRecords {
    static final String HEADER_PREFIX = "skipcast.";
    private static final String HEADER = HEADER_PREFIX + "origin";

    private final byte[] clusterId;
    private final Set<String> writtenTopics;

    OwnRecords(String clusterId, Set<String> writtenTopics) {
        this.clusterId = clusterId.getBytes(UTF_8);
        this.writtenTopics = writtenTopics;
    }

    void mark(Headers headers) {
        headers.add(HEADER, clusterId);
    }

    /** On a topic that no out route writes, the mark is another cluster's, even if both kept the default id. */
    boolean includes(ConsumerRecord<?, ?> record) {
        if (!writtenTopics.contains(record.topic())) {
            return false;
        }
        Header mark = record.headers().lastHeader(HEADER);
        return mark != null && Arrays.equals(mark.value(), clusterId);
    }
}
