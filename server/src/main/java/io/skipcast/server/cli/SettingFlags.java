package io.skipcast.server.cli;

import io.skipcast.broker.internal.standalone.StandaloneSettings.Flag;
import io.skipcast.server.node.Configuration;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that give settings, for {@code serve} and {@code config}. */
final class SettingFlags {

    @Option(names = "--config", paramLabel = "FILE", description = "A YAML file of settings.")
    @Nullable
    Path file;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Any setting, by its dotted key. Repeats.")
    private Map<String, String> assignments = new LinkedHashMap<>();

    private final List<Flag> shorthands = new ArrayList<>();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The broker's name (default: kept in the data directory).")
    void name(String text) {
        shorthands.add(new Flag("--name", "name", text));
    }

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to listen on (default: 127.0.0.1).")
    void bind(String text) {
        shorthands.add(new Flag("--bind", "bind", text));
    }

    @Option(names = "--data-dir", paramLabel = "DIR", description = "Where state is kept (default: ./skipcast-data).")
    void dataDir(String text) {
        shorthands.add(new Flag("--data-dir", "data-dir", text));
    }

    @Option(names = "--mqtt-port", paramLabel = "PORT", description = "MQTT (default: 1883). 0 takes any free port.")
    void mqttPort(String text) {
        shorthands.add(new Flag("--mqtt-port", "mqtt.port", text));
    }

    @Option(names = "--ws-port", paramLabel = "PORT", description = "MQTT over WebSocket (default: 8083).")
    void websocketPort(String text) {
        shorthands.add(new Flag("--ws-port", "websocket.port", text));
    }

    @Option(names = "--admin-port", paramLabel = "PORT", description = "Console, API and metrics (default: 8080).")
    void adminPort(String text) {
        shorthands.add(new Flag("--admin-port", "admin.port", text));
    }

    @Option(
            names = "--join",
            paramLabel = "HOST:PORT,...",
            description = "Cluster ports of the brokers to join. May name this one.")
    void join(String text) {
        shorthands.add(new Flag("--join", "cluster.join", text));
    }

    @Option(names = "--cluster-port", paramLabel = "PORT", description = "What --join names (default: 5701).")
    void clusterPort(String text) {
        shorthands.add(new Flag("--cluster-port", "cluster.port", text));
    }

    @Option(names = "--link-port", paramLabel = "PORT", description = "Messages between brokers (default: 5801).")
    void linkPort(String text) {
        shorthands.add(new Flag("--link-port", "cluster.link-port", text));
    }

    Configuration load(Terminal terminal) {
        List<Flag> flags = new ArrayList<>();
        assignments.forEach((key, text) -> flags.add(new Flag("--set", key, text)));
        flags.addAll(shorthands);
        return Configuration.load(terminal.environment(), file, flags);
    }
}
