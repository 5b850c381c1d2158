package io.skipcast.node.sim;

import io.skipcast.node.codec.Records;
import io.skipcast.node.membership.StoredView;
import io.skipcast.node.storage.Recovered;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A place where a broker runs, with a name and a disk that outlast it. */
public final class Machine {
    final String name;
    final NavigableMap<Long, byte[]> disk = new TreeMap<>();
    final List<NavigableMap<Long, byte[]>> setAside = new ArrayList<>();
    public int priority;
    public boolean diskFull;
    /** The side of a partition that it is on. Side 0 keeps the replica. */
    int side;

    SimulatedBroker life;

    Machine(String name) {
        this.name = name;
    }

    /** The running broker, or null. */
    public SimulatedBroker life() {
        return life != null && life.alive ? life : null;
    }

    Stream<StoredView> pastsSetAside() {
        return setAside.stream()
                .map(chunks -> Records.decode(
                        StoredView.class, Recovered.fold(chunks).entries().get(StoredView.JOURNAL_KEY)));
    }

    @Override
    public String toString() {
        return name;
    }
}
