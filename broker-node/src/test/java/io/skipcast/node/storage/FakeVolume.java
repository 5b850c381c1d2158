package io.skipcast.node.storage;

import io.skipcast.node.codec.WireReader;
import io.skipcast.node.codec.Writable;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A volume in memory whose writes end when, and how, the test says. */
final class FakeVolume implements Volume {
    final NavigableMap<Long, byte[]> chunks = new TreeMap<>();
    final NavigableMap<Long, byte[]> trimmed = new TreeMap<>();
    int writes;
    private long number;
    private byte[] chunk;
    private Consumer<Boolean> done;

    @Override
    public void write(long number, byte[] chunk, Consumer<Boolean> done) {
        if (isWriting()) {
            throw new AssertionError("two writes in flight");
        }
        this.number = number;
        this.chunk = chunk;
        this.done = done;
        writes++;
    }

    @Override
    public void trim(long firstNeeded) {
        trimmed.putAll(chunks.headMap(firstNeeded));
        chunks.headMap(firstNeeded).clear();
    }

    boolean isWriting() {
        return done != null;
    }

    void answer(boolean takesEffect, boolean reported) {
        Consumer<Boolean> waiting = done;
        crash(takesEffect);
        waiting.accept(reported);
    }

    /** Ends the write in flight, if there is one, without an answer. */
    void crash(boolean takesEffect) {
        if (isWriting() && takesEffect) {
            chunks.put(number, chunk);
        }
        done = null;
    }

    void answerAll() {
        while (isWriting()) {
            answer(true, true);
        }
    }

    long bytes() {
        return chunks.values().stream().mapToLong(bytes -> bytes.length).sum();
    }

    Map<Long, String> state() {
        Recovered recovered = Recovered.fold(chunks);
        if (!recovered.whole()) {
            throw new AssertionError("the journal has a gap");
        }
        return texts(recovered.entries());
    }

    static Map<Long, String> texts(Map<Long, byte[]> entries) {
        Map<Long, String> texts = new TreeMap<>();
        entries.forEach((key, value) -> texts.put(key, new WireReader(value).readString()));
        return texts;
    }

    static Writable text(String value) {
        return out -> out.writeString(value);
    }
}
