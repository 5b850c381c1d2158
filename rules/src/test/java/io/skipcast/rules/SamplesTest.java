package io.skipcast.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every Java block in the README and the docs also stands in a test, or in an example that a test runs. Layout, comments
 * and imports may differ. Where a test needs another port or folder, it writes {@code local("1883")} for {@code "1883"}.
 */
class SamplesTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern BLOCK = Pattern.compile("(?msi)^ *```+ *java *\\R(.*?)^ *```");
    private static final String STRING = "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"";
    private static final Pattern LAYOUT =
            Pattern.compile("(" + STRING + ")|(?m:^ *import .*)|//.*|(?s:/\\*.*?\\*/)|\\s+");
    private static final Pattern LOCAL = Pattern.compile("local\\((" + STRING + "|\\d+)\\)");

    @Test
    void everySampleIsTestedCode() throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path source : files("{*/src/test,examples/src/main}/java/**.java")) {
            sources.add(essence(Files.readString(source)));
        }
        List<Path> pages = files("{README.md,docs/*.md}");
        assertThat(pages).contains(ROOT.resolve("docs/embedding.md"));

        List<String> untested = new ArrayList<>();
        for (Path page : pages) {
            untested(Files.readString(page), sources).forEach(block -> untested.add(page + ":\n" + block));
        }
        assertThat(untested).as("samples that no test holds").isEmpty();
    }

    @Test
    void onlyLayoutCommentsAndLocalValuesMayDiffer() {
        List<String> sources = List.of(essence("void run() {\n  open(local(\"ws://a\"),\n \"x y\"); /* why */ }"));
        Function<String, String> page = code -> "Text\r\n```java\r\n" + code + "\r\n```\r\n";

        assertThat(untested(page.apply("import a.B;\nopen(\"ws://a\", \"x y\"); // how"), sources))
                .isEmpty();
        assertThat(untested(page.apply("open(\"ws://b\", \"x y\");"), sources)).hasSize(1);
        assertThat(untested(page.apply("open(\"ws://a\", \"xy\");"), sources)).hasSize(1);
        assertThat(untested(page.apply("start(\"ws://a\", \"x y\");"), sources)).hasSize(1);
    }

    private static List<String> untested(String page, List<String> sources) {
        return BLOCK.matcher(page)
                .results()
                .map(block -> block.group(1))
                .filter(block -> sources.stream().noneMatch(containing(essence(block))))
                .toList();
    }

    private static Predicate<String> containing(String sample) {
        return source -> source.contains(sample);
    }

    private static String essence(String code) {
        return LOCAL.matcher(LAYOUT.matcher(code).replaceAll("$1")).replaceAll("$1");
    }

    private static List<Path> files(String glob) throws IOException {
        var wanted = ROOT.getFileSystem().getPathMatcher("glob:" + glob);
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> wanted.matches(ROOT.relativize(file))).toList();
        }
    }
}
