package io.skipcast.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;

/** Serves the scoreboard's three files, as any web server could. The scores go from a broker straight to the page. */
final class Scoreboard implements AutoCloseable {
    private static final String ORIGIN = "http://127.0.0.1:";

    private final Map<String, Resource> files;
    private final HttpServer server;

    private record Resource(String type, String text) {}

    Scoreboard(int websocketPort) {
        try {
            String page = read("scoreboard.html").replace("{{events}}", ORIGIN + websocketPort + "/sse");
            files = Map.of(
                    "/", new Resource("text/html", page),
                    "/scoreboard.css", new Resource("text/css", read("scoreboard.css")),
                    "/scoreboard.js", new Resource("text/javascript", read("scoreboard.js")));
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot serve the scoreboard: " + e.getMessage(), e);
        }
        server.createContext("/", this::serve);
        server.start();
    }

    String url() {
        return ORIGIN + server.getAddress().getPort() + "/";
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Resource file = files.get(exchange.getRequestURI().getPath());
            if (file == null) {
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            byte[] content = file.text().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", file.type() + "; charset=utf-8");
            exchange.sendResponseHeaders(200, content.length);
            exchange.getResponseBody().write(content);
        }
    }

    private static String read(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Scoreboard.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
