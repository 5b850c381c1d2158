package io.skipcast.broker.internal.standalone;

import io.skipcast.broker.internal.config.TextFiles;
import io.skipcast.broker.internal.config.Units;
import io.skipcast.broker.internal.io.disk.DataDirectory;
import io.skipcast.broker.internal.security.auth.PasswordFile;
import io.skipcast.broker.internal.security.auth.PasswordHash;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The files and values that the command line reads or writes just as a broker does. */
public final class BrokerFiles {
    private BrokerFiles() {}

    /** The exception's message names the file and the cause. */
    public static String readText(Path file) throws IOException {
        return TextFiles.read(file);
    }

    public static Duration parseDuration(String text) {
        return Units.duration(text);
    }

    /** @throws IllegalArgumentException if a broker would not load this password file */
    public static Set<String> usersIn(String passwordFile) {
        return PasswordFile.parse(passwordFile).users();
    }

    /** An edit of a password file's text that sets a user's password. The hashing is done at once. */
    public static UnaryOperator<String> settingPassword(String user, byte[] password, int iterations) {
        PasswordHash hash = PasswordHash.of(password, iterations);
        return text -> PasswordFile.edit(text, user, hash);
    }

    public static String withoutUser(String passwordFile, String user) {
        return PasswordFile.edit(passwordFile, user, null);
    }

    /** Copies all that can be read of a data directory into a new one, and says what cannot. */
    public static List<String> salvage(Path damaged, Path saved) throws IOException {
        return DataDirectory.salvage(damaged, saved);
    }
}
