package io.skipcast.server.bench;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;

/** Topics and client ids, kept apart from those of other runs. A topic ends in a number of a fixed width. */
public final class Names {
    private final String run = "%08x".formatted(ThreadLocalRandom.current().nextInt());
    private final int topics;
    private final int digits;

    Names(int topics) {
        this.topics = topics;
        digits = Integer.toString(topics - 1).length();
    }

    String clientId(char role, int index) {
        return run + role + index;
    }

    public String prefix(char separator) {
        return "bench" + separator + run + separator;
    }

    public int topics() {
        return topics;
    }

    public int digits() {
        return digits;
    }

    public void putNumber(ByteBuffer out, int topic) {
        int start = out.position();
        int rest = topic;
        for (int i = digits - 1; i >= 0; i--) {
            out.put(start + i, (byte) ('0' + rest % 10));
            rest /= 10;
        }
        out.position(start + digits);
    }
}
