package io.skipcast.node.model;

import java.util.ArrayList;
import java.util.List;

/** A list from which an entry is removed without a search. The last entry takes its place. */
public final class Roster<T extends Roster.Entry> {
    private final List<T> entries = new ArrayList<>(1);

    /** It is on one roster at a time. */
    public static class Entry {
        private int place;
    }

    public int size() {
        return entries.size();
    }

    public T get(int place) {
        return entries.get(place);
    }

    public void add(T entry) {
        put(entry, entries.size());
        entries.add(entry);
    }

    /** Returns the place that it had. */
    public int remove(Entry entry) {
        assert entries.get(entry.place) == entry : "it is on this roster";
        T last = entries.remove(entries.size() - 1);
        if (last != entry) {
            put(last, entry.place);
            entries.set(entry.place, last);
        }
        return entry.place;
    }

    private static void put(Entry entry, int place) {
        entry.place = place;
    }
}
