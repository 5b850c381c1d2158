package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skipcast.benchmarks.process.Ports;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A connection for creating streams and consumers. */
final class JetStreamApi implements Closeable {
    private static final int ATTEMPTS = 30;
    private static final int AT_ONCE = 100;
    private static final int SILENCE_MILLIS = 1_000;
    private static final String ANSWER = "MSG answer.";

    private final Socket socket;
    private final BufferedReader in;
    private String lastRefusal = "no answer";

    JetStreamApi(int port) throws IOException {
        socket = new Socket(Ports.HOST, port);
        socket.setSoTimeout(SILENCE_MILLIS);
        socket.setTcpNoDelay(true);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        send("CONNECT {\"verbose\":false}\r\nSUB answer.> 0\r\n");
    }

    /**
     * Asks for each operation, with its JSON, until it succeeds, since a new cluster is silent or refuses while it has no
     * leader. Each waits for an election, so many are asked at once.
     */
    void request(Map<String, String> operations) throws IOException {
        List<String> all = List.copyOf(operations.keySet());
        for (int start = 0; start < all.size(); start += AT_ONCE) {
            Set<String> open = new HashSet<>(all.subList(start, Math.min(all.size(), start + AT_ONCE)));
            for (int attempt = 0; !open.isEmpty(); attempt++) {
                if (attempt == ATTEMPTS) {
                    throw new IOException(
                            "JetStream failed at " + open.iterator().next() + ": " + lastRefusal);
                }
                for (String operation : open) {
                    String json = Objects.requireNonNull(operations.get(operation));
                    send("PUB $JS.API.%1$s answer.%1$s %2$d\r\n%3$s\r\n".formatted(operation, json.length(), json));
                }
                strikeOffSuccesses(open);
            }
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** Reads until nothing is open, or the server falls silent. */
    private void strikeOffSuccesses(Set<String> open) throws IOException {
        try {
            while (!open.isEmpty()) {
                String line = readLine();
                if (line.equals("PING")) {
                    send("PONG\r\n");
                } else if (line.startsWith(ANSWER)) {
                    String answer = readLine();
                    if (answer.contains("\"error\"")) {
                        lastRefusal = answer;
                    } else {
                        open.remove(line.substring(ANSWER.length(), line.indexOf(' ', ANSWER.length())));
                    }
                }
            }
        } catch (SocketTimeoutException e) {
            // What is still open is asked again.
        }
    }

    private String readLine() throws IOException {
        String line = in.readLine();
        if (line == null) {
            throw new EOFException("JetStream closed the connection");
        }
        return line;
    }

    private void send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(US_ASCII));
    }
}
