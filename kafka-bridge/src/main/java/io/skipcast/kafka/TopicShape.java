package io.skipcast.kafka;

/** The topics that a template can make. {@link #FIELD} stands for each value that is not known, which stays inside its level. */
record TopicShape(String text) {
    /** No topic holds NUL. */
    static final String FIELD = "\0";

    /** False only if no topic of this shape matches the filter. */
    boolean overlaps(String filter) {
        String[] levels = text.split("/", -1);
        String[] wanted = filter.split("/", -1);
        if (filter.startsWith("$")) {
            return false;
        }
        for (int i = 0; i < wanted.length; i++) {
            if (wanted[i].equals("#")) {
                return true;
            }
            if (i == levels.length || !(wanted[i].equals("+") || canBe(levels[i], wanted[i]))) {
                return false;
            }
        }
        return wanted.length == levels.length;
    }

    private static boolean canBe(String level, String name) {
        int first = level.indexOf(FIELD);
        return first < 0
                ? level.equals(name)
                : name.startsWith(level.substring(0, first))
                        && name.endsWith(level.substring(level.lastIndexOf(FIELD) + 1));
    }
}
