package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.skipcast.broker.Message;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** Passes a record's W3C trace context on. What is malformed is left out, since tracing must never cost a message. */
final class TraceContext {
    private static final String PARENT = "traceparent";
    private static final String STATE = "tracestate";
    static final Set<String> NAMES = Set.of(PARENT, STATE);

    /** What the standard asks everyone to carry of a tracestate. */
    private static final int MAX_BYTES = 512;

    private static final String IDS_AND_FLAGS = "-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}";

    /** A later version than 00 may add fields. */
    private static final Pattern VALID_PARENT =
            Pattern.compile("00" + IDS_AND_FLAGS + "|(?!00|ff)[0-9a-f]{2}" + IDS_AND_FLAGS + "(-[!-~]*)?");

    private static final Pattern PRINTABLE = Pattern.compile("[ -~]+");

    private TraceContext() {}

    static void copy(Headers headers, Message.Builder message) {
        String parent = last(headers, PARENT);
        if (VALID_PARENT.matcher(parent).matches()) {
            message.userProperty(PARENT, parent);
            String state = last(headers, STATE);
            if (PRINTABLE.matcher(state).matches()) {
                message.userProperty(STATE, state);
            }
        }
    }

    /** Empty if the header is missing or too long. */
    private static String last(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        byte[] value = header == null ? null : header.value();
        return value == null || value.length > MAX_BYTES ? "" : new String(value, ISO_8859_1);
    }
}
