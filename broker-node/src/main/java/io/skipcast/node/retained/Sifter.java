package io.skipcast.node.retained;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Asks the owners of topics which of them may have a retained message, many topics in one question. Readers that wait for
 * the same topic share its place in the question. It lasts for one view.
 */
final class Sifter<R> {
    private static final int SIFT_BYTES = 64 << 10;
    /** Also bounds the topics in a sift, which their owner looks up in one go. */
    private static final int TOPIC_OVERHEAD_BYTES = 16;
    /** For each owner, so that one which is frozen holds up only its own topics. */
    private static final int MAX_OPEN_SIFTS = 4;

    private static final class Owner {
        final Set<String> unsent = new LinkedHashSet<>();
        int openSifts;
    }

    private final RetainedStore store;
    private final Consumer<R> mayHave;
    private final Consumer<R> hasNone;
    private final Map<String, Set<R>> waiting = new LinkedHashMap<>();
    /** Owners are known only while the broker serves. */
    private final Set<String> unassigned = new LinkedHashSet<>();

    private final Map<Long, Owner> owners = new LinkedHashMap<>();

    Sifter(RetainedStore store, Consumer<R> mayHave, Consumer<R> hasNone) {
        this.store = store;
        this.mayHave = mayHave;
        this.hasNone = hasNone;
    }

    void add(String topic, R reader) {
        Set<R> readers = waiting.computeIfAbsent(topic, unused -> new LinkedHashSet<>(2));
        if (readers.isEmpty()) {
            unassigned.add(topic);
        }
        readers.add(reader);
    }

    /** A reader whose topic has been sent still gets its answer. */
    void remove(String topic, R reader) {
        Set<R> readers = waiting.get(topic);
        if (readers != null && readers.remove(reader) && readers.isEmpty()) {
            waiting.remove(topic);
            unassigned.remove(topic);
            owners.values().forEach(owner -> owner.unsent.remove(topic));
        }
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** Call it while the broker serves. False if nothing could be sent. */
    boolean flush() {
        for (Iterator<String> topics = unassigned.iterator(); topics.hasNext(); topics.remove()) {
            String topic = topics.next();
            owners.computeIfAbsent(store.ownerOf(topic), id -> new Owner())
                    .unsent
                    .add(topic);
        }
        boolean any = false;
        for (Map.Entry<Long, Owner> entry : owners.entrySet()) {
            Owner owner = entry.getValue();
            while (!owner.unsent.isEmpty() && owner.openSifts < MAX_OPEN_SIFTS) {
                send(entry.getKey(), owner);
                any = true;
            }
        }
        return any;
    }

    private void send(long id, Owner owner) {
        List<String> topics = new ArrayList<>();
        List<Set<R>> readers = new ArrayList<>();
        int bytes = 0;
        for (Iterator<String> rest = owner.unsent.iterator(); bytes < SIFT_BYTES && rest.hasNext(); rest.remove()) {
            String topic = rest.next();
            topics.add(topic);
            readers.add(Objects.requireNonNull(waiting.remove(topic)));
            bytes += topic.getBytes(UTF_8).length + TOPIC_OVERHEAD_BYTES;
        }
        owner.openSifts++;
        store.sift(id, topics, places -> {
            owner.openSifts--;
            Set<Integer> promising = new HashSet<>(places);
            for (int place = 0; place < readers.size(); place++) {
                readers.get(place).forEach(promising.contains(place) ? mayHave : hasNone);
            }
        });
    }
}
