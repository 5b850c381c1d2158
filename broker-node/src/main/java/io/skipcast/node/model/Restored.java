package io.skipcast.node.model;

/**
 * What became of some sessions, or some retained messages, of a backup.
 *
 * @param kept how many were left out, since the cluster has its own with that client id or topic
 * @param problem why the restore cannot go on, or empty
 */
public record Restored(long restored, long kept, long expired, String problem) {
    public static final Restored NOTHING = new Restored(0, 0, 0, "");
    public static final Restored ONE = new Restored(1, 0, 0, "");
    public static final Restored KEPT = new Restored(0, 1, 0, "");
    public static final Restored EXPIRED = new Restored(0, 0, 1, "");

    public static Restored failure(String problem) {
        return new Restored(0, 0, 0, problem);
    }

    public Restored plus(Restored other) {
        return new Restored(
                restored + other.restored,
                kept + other.kept,
                expired + other.expired,
                problem.isEmpty() ? other.problem : problem);
    }
}
