package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/** Flattens a YAML file. Values stay text, so that YAML's own guesses ({@code no}, {@code 010}) never change them. */
final class YamlFile {
    /** Aliases can make a small file endless. */
    private static final int MAX_NODES = 100_000;

    private static final int MAX_DEPTH = 32;
    private static final Pattern BEFORE_VALUE = Pattern.compile("(?m)^[ \u00a0-]*+(?:[\\w.-]++:[ \u00a0]*+)?");

    private final Path file;
    private final Map<String, Value> values = Values.emptyLayer();
    private int nodes;

    private YamlFile(Path file) {
        this.file = file;
    }

    static Map<String, Value> read(Path file) {
        YamlFile yaml = new YamlFile(file);
        Node root = yaml.parse();
        if (root instanceof MappingNode) {
            yaml.flatten("", root, root, 0);
        } else if (root != null && !root.getTag().equals(Tag.NULL)) {
            throw yaml.error(root, "expected lines of the form \"key: value\"");
        }
        return yaml.values;
    }

    private @Nullable Node parse() {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        try {
            return new Yaml(options).compose(new StringReader(withPlainSpaces(TextFiles.read(file))));
        } catch (IOException e) {
            throw new ConfigException(String.valueOf(e.getMessage()));
        } catch (MarkedYAMLException e) {
            // The parser's own message quotes the line, which may hold a secret.
            String context = e.getContext() == null ? "" : e.getContext() + ", ";
            throw new ConfigException(line(e.getProblemMark().getLine()) + ": " + context + e.getProblem());
        } catch (ReaderException e) {
            throw new ConfigException(file + ": it holds control characters; save it as UTF-8 text");
        } catch (YAMLException e) {
            throw new ConfigException(file + ": " + e.getMessage());
        }
    }

    /** Text copied from a web page has no-break spaces, which YAML would take for letters. Values keep theirs. */
    private static String withPlainSpaces(String text) {
        return BEFORE_VALUE.matcher(text).replaceAll(match -> match.group().replace('\u00a0', ' '));
    }

    private void flatten(String key, Node at, Node node, int depth) {
        if (++nodes > MAX_NODES || depth > MAX_DEPTH) {
            throw error(at, "more than " + MAX_NODES + " values or " + MAX_DEPTH + " levels");
        }
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                if (!(entry.getKeyNode() instanceof ScalarNode name)) {
                    throw error(entry.getKeyNode(), "a key must be plain text; put quotes around a value with { or [");
                }
                String child =
                        (key.isEmpty() ? "" : key + ".") + name.getValue().strip();
                flatten(child, name, entry.getValueNode(), depth + 1);
            }
        } else if (node instanceof SequenceNode sequence) {
            int index = 0;
            for (Node element : sequence.getValue()) {
                flatten(key + "[" + index++ + "]", element, element, depth + 1);
            }
        } else if (node instanceof ScalarNode scalar && !scalar.getTag().equals(Tag.NULL)) {
            Path directory = file.toAbsolutePath().getParent();
            Value earlier = values.put(
                    key, new Value(scalar.getValue(), line(at.getStartMark().getLine()), directory));
            if (earlier != null) {
                throw error(at, key + " is already set at " + earlier.origin());
            }
        }
    }

    private ConfigException error(Node at, String problem) {
        return new ConfigException(line(at.getStartMark().getLine()) + ": " + problem);
    }

    private String line(int fromZero) {
        return file + " line " + (fromZero + 1);
    }
}
