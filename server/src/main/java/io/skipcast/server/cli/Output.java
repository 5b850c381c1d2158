package io.skipcast.server.cli;

import io.skipcast.server.admin.Json;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The choice between text for people and JSON for scripts. */
final class Output {
    @Option(names = "--json", description = "Print JSON, for scripts.")
    private boolean json;

    boolean isJson() {
        return json;
    }

    void show(Terminal terminal, Object value, Supplier<String> text) {
        terminal.out().println(json ? Json.write(value) : text.get());
    }
}
