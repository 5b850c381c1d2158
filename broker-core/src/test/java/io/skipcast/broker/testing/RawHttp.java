package io.skipcast.broker.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** HTTP/1.1 on a socket to this machine, with any headers, and a reader of server-sent events that reads only when asked. */
public final class RawHttp implements AutoCloseable {
    private final Socket socket = new Socket();
    private final InputStream in;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private int status;
    private String body = "";
    private int chunkLeft;
    private String lastEventId = "";

    /** {@code id} is null unless the event has one of its own. */
    public record Event(String name, String id, JsonObject data) {
        /** A message as {@code topic=payload}, and any other event as its name. */
        @Override
        public String toString() {
            return name.equals("message") ? data.getString("topic") + "=" + data.getString("payload") : name;
        }
    }

    public RawHttp(int port) {
        try {
            socket.setReceiveBufferSize(64 << 10);
            socket.setSoTimeout(30_000);
            socket.connect(new InetSocketAddress("127.0.0.1", port));
            in = new BufferedInputStream(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns once the head of the response has come. */
    public static RawHttp stream(int port, String query, String... headers) {
        return new RawHttp(port).send("GET /sse?" + query, headers).answer();
    }

    /** One request on a connection of its own. */
    public static RawHttp publish(int port, String query, String body, String... headers) {
        try (RawHttp http = new RawHttp(port)) {
            return http.post(query, body, headers);
        }
    }

    public RawHttp post(String query, String text, String... more) {
        byte[] bytes = text.getBytes(UTF_8);
        String[] all = Stream.concat(Stream.of("Content-Length: " + bytes.length), Stream.of(more))
                .toArray(String[]::new);
        return send("POST /publish?" + query, all).write(bytes).answer();
    }

    public RawHttp send(String methodAndTarget, String... lines) {
        List<String> head = new ArrayList<>(List.of(methodAndTarget + " HTTP/1.1"));
        if (Stream.of(lines).noneMatch(line -> line.startsWith("Host:"))) {
            head.add("Host: 127.0.0.1:" + socket.getPort());
        }
        head.addAll(List.of(lines));
        return write((String.join("\r\n", head) + "\r\n\r\n").getBytes(UTF_8));
    }

    public RawHttp write(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the next response, with its body if that has a length. */
    public RawHttp answer() {
        status = Integer.parseInt(line(this::read).split(" ")[1]);
        headers.clear();
        for (String line = line(this::read); !line.isEmpty(); line = line(this::read)) {
            headers.put(line.split(": ", 2)[0], line.split(": ", 2)[1]);
        }
        StringBuilder bytes = new StringBuilder();
        for (int left = Integer.parseInt(headers.getOrDefault("Content-Length", "0")); left > 0; left--) {
            bytes.append((char) read());
        }
        body = new String(bytes.toString().getBytes(ISO_8859_1), UTF_8);
        return this;
    }

    public int status() {
        return status;
    }

    public String header(String name) {
        return headers.get(name);
    }

    public JsonObject json() {
        return new JsonObject(body);
    }

    /** What a browser would send as {@code Last-Event-ID}. */
    public String lastEventId() {
        return lastEventId;
    }

    /** The lines up to the next empty one, or null at the stream's end. */
    public List<String> block() {
        List<String> lines = new ArrayList<>();
        for (String line = line(this::readChunked); line != null; line = line(this::readChunked)) {
            if (line.isEmpty()) {
                String id = field(lines, "id");
                lastEventId = id == null ? lastEventId : id;
                return lines;
            }
            lines.add(line);
        }
        return null;
    }

    /** The next block that has data, or null at the stream's end. */
    public Event event() {
        for (List<String> lines = block(); lines != null; lines = block()) {
            String name = field(lines, "event");
            String data = field(lines, "data");
            if (data != null) {
                return new Event(name == null ? "message" : name, field(lines, "id"), new JsonObject(data));
            }
        }
        return null;
    }

    public List<String> take(int count) {
        return Stream.generate(this::event).limit(count).map(String::valueOf).toList();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String field(List<String> lines, String name) {
        return lines.stream()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst()
                .orElse(null);
    }

    private int readChunked() {
        while (chunkLeft == 0) {
            String size = line(this::read);
            if (size == null || size.equals("0")) {
                return -1;
            }
            chunkLeft = size.isEmpty() ? 0 : Integer.parseInt(size, 16);
        }
        chunkLeft--;
        return read();
    }

    private static String line(IntSupplier bytes) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = bytes.getAsInt(); next >= 0; next = bytes.getAsInt()) {
            if (next == '\n') {
                return line.toString(UTF_8).stripTrailing();
            }
            line.write(next);
        }
        return null;
    }

    private int read() {
        try {
            return in.read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
