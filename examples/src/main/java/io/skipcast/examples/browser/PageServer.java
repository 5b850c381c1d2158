package io.skipcast.examples.browser;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Serves the example page on loopback, an origin that a broker lets in by default. Any web server would do; this one
 * needs only the JDK, so it runs from its source file.
 */
public final class PageServer {
    private static final String MQTT_JS = "node_modules/mqtt/dist/mqtt.min.js";
    private static final Map<String, String> FILES =
            Map.of("/", "index.html", "/follow.js", "follow.js", "/" + MQTT_JS, MQTT_JS);

    private PageServer() {}

    public static void main(String[] args) throws IOException {
        Path directory = Path.of(args.length > 0 ? args[0] : "examples/browser");
        if (!Files.exists(directory.resolve(MQTT_JS))) {
            System.err.println("MQTT.js is missing; run: npm install --prefix " + directory);
            System.exit(1);
        }
        System.out.println(
                "Open http://127.0.0.1:" + start(directory).getAddress().getPort() + "/");
    }

    static HttpServer start(Path directory) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> serve(directory, exchange));
        server.start();
        return server;
    }

    private static void serve(Path directory, HttpExchange exchange) throws IOException {
        try (exchange) {
            String file = FILES.get(exchange.getRequestURI().getPath());
            if (file == null) {
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            byte[] content = Files.readAllBytes(directory.resolve(file));
            exchange.getResponseHeaders().set("Content-Type", file.endsWith(".js") ? "text/javascript" : "text/html");
            exchange.sendResponseHeaders(200, content.length);
            exchange.getResponseBody().write(content);
        }
    }
}
