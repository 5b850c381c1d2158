package io.skipcast.node;

import io.skipcast.election.ElectionMessage;
import io.skipcast.node.codec.Records;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.sim.World;
import io.skipcast.placement.LoadReport;
import io.skipcast.placement.Plan;
import io.skipcast.skipgraph.SkipGraphCodec;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** A Jazzer target for all that a broker reads from a link. Anything but a clean refusal is a fault. */
public final class LinkFuzzer {
    static final List<Class<? extends Record>> MESSAGES = newNode().protocol().values().stream()
            .flatMap(List::stream)
            .distinct()
            .toList();

    private LinkFuzzer() {}

    /** The first byte chooses the decoder, and the rest is its input. */
    public static void fuzzerTestOneInput(byte[] data) {
        if (data.length == 0) {
            return;
        }
        int choice = data[0] & 0xFF;
        byte[] input = Arrays.copyOfRange(data, 1, data.length);
        if (choice >= 128) {
            Node node = newNode();
            node.receive(1, Lane.values()[choice % 2], input);
            node.tick();
            node.endTurn();
            return;
        }
        try {
            switch (choice) {
                case 0 -> SkipGraphCodec.write(SkipGraphCodec.read(new WireReader(input)), new WireWriter());
                case 1 -> ElectionMessage.decode(input).encode();
                case 2 -> Plan.decode(input).encode();
                case 3 -> LoadReport.decode(input).encode();
                default -> roundTrip(MESSAGES.get(choice % MESSAGES.size()), input);
            }
        } catch (IllegalArgumentException refused) {
            Objects.requireNonNull(refused.getMessage(), "a refusal names its cause");
        }
    }

    static Node newNode() {
        World world = new World(0);
        return world.start(world.addMachine("fuzzed")).node;
    }

    private static void roundTrip(Class<? extends Record> type, byte[] input) {
        byte[] canonical = Records.encode(Records.decode(type, input));
        if (!Arrays.equals(canonical, Records.encode(Records.decode(type, canonical)))) {
            throw new AssertionError(type + " does not survive a round trip");
        }
    }
}
