package io.skipcast.server.testing;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.server.admin.Json;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** An answer to a request written by hand, which can hold headers that the JDK's client reserves. */
public record Http(int status, String head, String body) {
    /** @param request a method and a target, as in {@code GET /metrics} */
    public static Http send(URI server, String request, String... headers) throws IOException {
        List<String> lines = new ArrayList<>(List.of(request + " HTTP/1.1", "Connection: close"));
        lines.addAll(List.of(headers));
        if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
            lines.add("Host: " + server.getAuthority());
        }
        try (Socket socket = new Socket(server.getHost(), server.getPort())) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(StandardCharsets.UTF_8));
            String[] parts =
                    new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8).split("\r\n\r\n", 2);
            return new Http(Integer.parseInt(parts[0].split(" ")[1]), parts[0], parts[1]);
        }
    }

    public JsonNode json() throws IOException {
        return Json.read(body);
    }
}
