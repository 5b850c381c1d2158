package io.skipcast.broker;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A part of the configuration, merged from the file, the environment and the builder. Keys are relative to the section,
 * may be dotted, and ignore letter case. A value of the wrong form throws a {@link ConfigException} that names its line.
 */
public interface ConfigSection {
    /** True if nothing is set in it. */
    boolean isEmpty();

    Optional<String> text(String key);

    String requiredText(String key);

    /** A whole number from {@code min} to {@code max}. */
    long number(String key, long fallback, long min, long max);

    boolean flag(String key, boolean fallback);

    /** A time with its unit, such as {@code 250ms}. */
    Optional<Duration> duration(String key);

    /** A size, such as {@code 16MiB}. */
    long bytes(String key, long fallback);

    /** A constant of an enum, written as in {@code drop-oldest}. */
    <E extends Enum<E>> E choice(String key, E fallback);

    /** A path. One from a file is relative to that file. */
    Optional<Path> path(String key);

    /** A list of values, or one value with commas between them. */
    List<String> texts(String key);

    /** All values under the key, whatever their names. Nested names are joined with dots, and lists with commas. */
    Map<String, String> map(String key);

    ConfigSection section(String key);

    /** A list of sections. A single section counts as a list of one. */
    List<ConfigSection> sections(String key);

    /** An exception to throw, which names the key and where it, or else this section, was given. */
    ConfigException error(String key, String problem);
}
