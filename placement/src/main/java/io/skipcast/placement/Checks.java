package io.skipcast.placement;

import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Argument checks. The decoders rely on them too, so each throws {@link IllegalArgumentException}. */
final class Checks {
    static final int MAX_NAME_CHARS = 1024;

    private Checks() {}

    static void that(boolean condition, String format, Object... arguments) {
        if (!condition) {
            throw new IllegalArgumentException(String.format(Locale.ROOT, format, arguments));
        }
    }

    static void name(String what, String name) {
        that(
                !name.isEmpty() && name.length() <= MAX_NAME_CHARS,
                "a %s name needs 1 to %d characters, not %d",
                what,
                MAX_NAME_CHARS,
                name.length());
        that(StandardCharsets.UTF_8.newEncoder().canEncode(name), "a %s name has an unpaired surrogate", what);
    }

    static void distinct(String what, Stream<String> names) {
        Set<String> seen = new HashSet<>();
        names.forEach(name -> that(seen.add(name), "%s '%s' appears twice", what, name));
    }
}
