package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.Wait;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** A connection for creating streams and consumers. */
final class JetStreamApi implements Closeable {
    private static final int ATTEMPTS = 30;
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Socket socket;
    private final BufferedReader in;
    private int requests;

    JetStreamApi(int port) throws IOException {
        socket = new Socket(Ports.HOST, port);
        socket.setSoTimeout((int) PAUSE.toMillis());
        socket.setTcpNoDelay(true);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        send("CONNECT {\"verbose\":false}\r\nSUB answer.* 0\r\n");
    }

    /** Asks until it succeeds, since a new cluster is silent or refuses while it has no leader. */
    void request(String operation, String json) throws IOException {
        String subject = "answer." + requests++;
        String answer = "no answer";
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            send("PUB $JS.API.%s %s %d\r\n%s\r\n".formatted(operation, subject, json.length(), json));
            try {
                answer = awaitAnswer(subject);
                if (!answer.contains("\"error\"")) {
                    return;
                }
                Wait.hold(PAUSE);
            } catch (SocketTimeoutException e) {
                // The wait itself was the pause.
            }
        }
        throw new IOException("JetStream's " + operation + " failed: " + answer);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String awaitAnswer(String subject) throws IOException {
        for (String line = readLine(); !line.startsWith("MSG " + subject + " "); line = readLine()) {
            if (line.equals("PING")) {
                send("PONG\r\n");
            }
        }
        return readLine();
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
