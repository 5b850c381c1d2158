package io.skipcast.broker.internal.security.auth;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Mosquitto's password file: lines of {@code user:hash}. */
public final class PasswordFile {
    private final Map<String, PasswordHash> hashes = new LinkedHashMap<>();

    private PasswordFile() {}

    /** Throws an {@link IllegalArgumentException} that names the line. Of two lines for one user, the later counts. */
    public static PasswordFile parse(String text) {
        PasswordFile file = new PasswordFile();
        EntryLines.forEachEntry(text, line -> {
            String user = userOf(line);
            if (user.isEmpty()) {
                throw new IllegalArgumentException("expected user:hash");
            }
            file.hashes.put(
                    user,
                    PasswordHash.parse(line.substring(line.indexOf(':') + 1).strip()));
        });
        return file;
    }

    /** The text with this user's hash set, or with null, the user removed. All other lines stay as they are. */
    public static String edit(String text, String user, @Nullable PasswordHash hash) {
        if (!EntryLines.isEntry(user)
                || !userOf(user + ":").equals(user)
                || user.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    "a user name cannot be empty, start with #, start or end with a space, or hold : or a control character");
        }
        Predicate<String> theirs =
                line -> EntryLines.isEntry(line) && userOf(line).equals(user);
        List<String> lines = new ArrayList<>(text.lines().toList());
        int place = (int) lines.stream().takeWhile(theirs.negate()).count();
        lines.removeIf(theirs);
        if (hash != null) {
            lines.add(place, EntryLines.requireVisible(user) + ":" + hash.encode());
        }
        String lineEnd = text.contains("\r\n") ? "\r\n" : "\n";
        return lines.stream().map(line -> line + lineEnd).collect(Collectors.joining());
    }

    /** In the order of the file. */
    public Set<String> users() {
        return Collections.unmodifiableSet(hashes.keySet());
    }

    @Nullable
    PasswordHash hashOf(String user) {
        return hashes.get(user);
    }

    /** Takes as long as a real check, so that the time of a refusal does not tell whether the user exists. */
    void pretendToCheck(byte[] password) {
        hashes.values().stream().findFirst().ifPresent(hash -> hash.matches(password));
    }

    private static String userOf(String line) {
        return line.substring(0, Math.max(0, line.indexOf(':'))).strip();
    }
}
