package io.skipcast.node.sim;

import io.skipcast.node.storage.Recovered;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A place where a broker runs, with a name and a disk that outlast it. */
public final class Machine {
    public final SimulatedFiles disk = new SimulatedFiles();
    final String name;
    public int priority;
    String host;
    String zone = "";

    /** The side of a partition that it is on. */
    int side;

    SimulatedBroker life;

    Machine(String name) {
        this.name = name;
        host = name;
    }

    /** The running broker, or null. */
    public SimulatedBroker life() {
        return life != null && life.alive ? life : null;
    }

    Recovered scan() {
        try {
            return Recovered.scan(disk);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
