package io.skipcast.broker.internal.security.auth;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The layout that password and ACL files share: one entry a line, among blank lines and {@code #} comments. */
final class EntryLines {
    /** These come with pasted text, and would silently make a rule, even a denial, match nothing. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\x{A0}\\x{200B}\\x{202F}\\x{FEFF}&&[^\\t]]");

    private EntryLines() {}

    static boolean isEntry(String line) {
        return !line.isBlank() && !line.strip().startsWith("#");
    }

    static String requireVisible(String text) {
        Matcher invisible = INVISIBLE.matcher(text);
        if (invisible.find()) {
            throw new IllegalArgumentException("remove the invisible character U+%04X"
                    .formatted(invisible.group().codePointAt(0)));
        }
        return text;
    }

    /** Hands over each entry, less the space around it. An {@link IllegalArgumentException} gains the line's number. */
    static void forEachEntry(String text, Consumer<String> reader) {
        int number = 0;
        for (String line : text.lines().toList()) {
            number++;
            try {
                if (isEntry(line)) {
                    reader.accept(requireVisible(line.strip()));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("line " + number + ": " + e.getMessage(), e);
            }
        }
    }
}
