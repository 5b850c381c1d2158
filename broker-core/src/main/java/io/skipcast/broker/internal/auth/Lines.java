package io.skipcast.broker.internal.auth;

import java.util.function.Consumer;

/** The layout that password and ACL files share: one entry a line, among blank lines and {@code #} comments. */
final class Lines {
    private Lines() {}

    static boolean isEntry(String line) {
        return !line.isBlank() && !line.strip().startsWith("#");
    }

    /** Hands over each entry, less the space around it. An {@link IllegalArgumentException} gains the line's number. */
    static void forEachEntry(String text, Consumer<String> reader) {
        int number = 0;
        for (String line : text.lines().toList()) {
            number++;
            try {
                if (isEntry(line)) {
                    reader.accept(line.strip());
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("line " + number + ": " + e.getMessage(), e);
            }
        }
    }
}
