package io.skipcast.node.client;

/**
 * How much one connection may publish before its earlier publishes have finished. It pauses the publishers that wait for
 * a frozen broker, and no others.
 *
 * <p>The connection counts what it hands to the node, and now and then asks to hear when all that has finished. In a
 * spell of {@link Congestion} the window starts again from one message and grows with each answer, so many publishers
 * that get no answer add little, and the rest are soon back at full speed.
 */
public final class PublishWindow {
    /** The spell that stands for no congestion. */
    public static final int CALM = 0;

    private static final int SHARES = 16;
    private static final int STEP_BYTES = 1_024;

    private final long widestBytes;
    private int spell = CALM;
    private long limitBytes;
    private long openBytes;
    private long askedBytes;

    /** {@code windowBytes} is the broker's, of which this one is a share. */
    public PublishWindow(long windowBytes) {
        widestBytes = windowBytes / SHARES;
        limitBytes = widestBytes;
    }

    /** Notes a publish. */
    public void add(int weight) {
        openBytes += weight;
    }

    /** {@code currentSpell} is {@link #CALM}, or a number that no earlier spell of congestion had. */
    public boolean hasRoom(int currentSpell) {
        if (spell != currentSpell) {
            spell = currentSpell;
            limitBytes = spell == CALM ? widestBytes : 0;
        }
        return openBytes <= limitBytes;
    }

    /** True if the connection must now call {@link ClientHandle#reportWhenPublished}. Ask after each {@link #hasRoom}. */
    public boolean takeQuestion() {
        boolean due = askedBytes == 0 && openBytes > limitBytes / 2;
        askedBytes = due ? openBytes : askedBytes;
        return due;
    }

    /** The node has answered. */
    public void published() {
        limitBytes = Math.min(widestBytes, 2 * limitBytes + STEP_BYTES);
        openBytes -= askedBytes;
        askedBytes = 0;
    }
}
