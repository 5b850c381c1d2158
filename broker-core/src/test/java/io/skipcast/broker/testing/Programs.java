package io.skipcast.broker.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Finds the outside programs that some tests need. */
public final class Programs {
    private Programs() {}

    /** The first of these on the PATH. With none the test is skipped, or fails where {@code CI=true}. */
    public static Path require(String... names) {
        // Debian puts servers where an ordinary user's PATH does not look.
        String[] directories =
                (System.getenv().getOrDefault("PATH", "") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator);
        return Arrays.stream(names)
                .flatMap(name -> Arrays.stream(directories).map(directory -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> {
                    String problem = String.join(" or ", names) + " is not on the PATH";
                    if (Boolean.parseBoolean(System.getenv("CI"))) {
                        throw new AssertionError(problem);
                    }
                    return abort(problem);
                });
    }
}
