package io.skipcast.server.cli;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Sources;
import io.skipcast.server.node.Configuration;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that give settings, for {@code serve} and {@code config}. */
final class SettingFlags {
    private static final Map<String, Setting<?>> SHORTHANDS = Map.of(
            "--name", Keys.NAME,
            "--bind", Keys.BIND,
            "--data-dir", Keys.DATA_DIR,
            "--mqtt-port", Keys.MQTT_PORT,
            "--ws-port", Keys.WEBSOCKET_PORT,
            "--admin-port", Keys.ADMIN_PORT,
            "--join", Keys.JOIN,
            "--cluster-port", Keys.CLUSTER_PORT,
            "--link-port", Keys.LINK_PORT);

    @Option(names = "--config", paramLabel = "FILE", description = "A YAML file of settings.")
    @Nullable
    Path file;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Any setting, by its dotted key. Repeats.")
    private Map<String, String> assignments = new LinkedHashMap<>();

    private final Map<String, String> shorthands = new LinkedHashMap<>();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The broker's name (default: kept in the data directory).")
    void name(String text) {
        shorthands.put("--name", text);
    }

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to listen on (default: 127.0.0.1).")
    void bind(String text) {
        shorthands.put("--bind", text);
    }

    @Option(names = "--data-dir", paramLabel = "DIR", description = "Where state is kept (default: ./skipcast-data).")
    void dataDir(String text) {
        shorthands.put("--data-dir", text);
    }

    @Option(names = "--mqtt-port", paramLabel = "PORT", description = "MQTT (default: 1883). 0 takes any free port.")
    void mqttPort(String text) {
        shorthands.put("--mqtt-port", text);
    }

    @Option(names = "--ws-port", paramLabel = "PORT", description = "MQTT over WebSocket (default: 8083).")
    void websocketPort(String text) {
        shorthands.put("--ws-port", text);
    }

    @Option(names = "--admin-port", paramLabel = "PORT", description = "Console, API and metrics (default: 8080).")
    void adminPort(String text) {
        shorthands.put("--admin-port", text);
    }

    @Option(
            names = "--join",
            paramLabel = "HOST:PORT,...",
            description = "Cluster ports of the brokers to join. May name this one.")
    void join(String text) {
        shorthands.put("--join", text);
    }

    @Option(names = "--cluster-port", paramLabel = "PORT", description = "What --join names (default: 5701).")
    void clusterPort(String text) {
        shorthands.put("--cluster-port", text);
    }

    @Option(names = "--link-port", paramLabel = "PORT", description = "Messages between brokers (default: 5801).")
    void linkPort(String text) {
        shorthands.put("--link-port", text);
    }

    Configuration load(Terminal terminal) {
        Sources sources = Sources.standalone().environment(terminal.environment());
        if (file != null) {
            sources.file(file);
        }
        assignments.forEach((key, text) -> sources.set(key, text, "--set"));
        shorthands.forEach((flag, text) ->
                sources.set(Objects.requireNonNull(SHORTHANDS.get(flag)).key(), text, flag));
        return Configuration.load(sources);
    }
}
