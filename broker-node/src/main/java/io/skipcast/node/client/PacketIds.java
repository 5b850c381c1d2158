package io.skipcast.node.client;

/** MQTT's packet ids, which go from 1 to 65,535 and then round again. */
public final class PacketIds {
    public static final int MAX = 0xFFFF;

    private PacketIds() {}

    /** The id so many steps on, or back. The step is at most a whole round, and 0 stands before 1. */
    public static int after(int packetId, int steps) {
        int sum = packetId + steps;
        if (sum < 1) {
            return sum + MAX;
        }
        return sum > MAX ? sum - MAX : sum;
    }

    /** How many steps lead from one id to the other. */
    public static int distance(int from, int to) {
        return to >= from ? to - from : to - from + MAX;
    }
}
