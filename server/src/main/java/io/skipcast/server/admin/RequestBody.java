package io.skipcast.server.admin;

import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A request's body, for a thread that may block. The socket is read only as fast as this is. */
final class RequestBody extends InputStream {
    private static final long PATIENCE_SECONDS = 90;

    private final HttpServerRequest request;
    private final Context loop;

    /** Holds one buffer at most, since only one is asked for at a time. An empty value is the end. */
    private final BlockingQueue<Optional<Buffer>> arrived = new LinkedBlockingQueue<>();

    private InputStream current = InputStream.nullInputStream();
    private boolean ended;

    /** Call it on the request's event loop. A broken connection reads as an early end. */
    RequestBody(RoutingContext context) {
        request = context.request();
        loop = context.vertx().getOrCreateContext();
        request.pause()
                .handler(buffer -> arrived.add(Optional.of(buffer)))
                .endHandler(none -> arrived.add(Optional.empty()))
                .exceptionHandler(failure -> arrived.add(Optional.empty()));
    }

    @Override
    public int read() throws IOException {
        return fill() ? current.read() : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        return fill() ? current.read(into, offset, length) : -1;
    }

    /** Discards the rest, since many clients read no answer until they have sent it all. */
    @Override
    public void close() {
        loop.runOnContext(none -> {
            if (!request.isEnded()) {
                request.handler(buffer -> {}).resume();
            }
        });
    }

    private boolean fill() throws IOException {
        while (!ended && current.available() == 0) {
            loop.runOnContext(none -> request.fetch(1));
            try {
                Optional<Buffer> next = Objects.requireNonNullElse(
                        arrived.poll(PATIENCE_SECONDS, TimeUnit.SECONDS), Optional.<Buffer>empty());
                ended = next.isEmpty();
                current = new ByteArrayInputStream(next.map(Buffer::getBytes).orElse(new byte[0]));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
        return !ended;
    }
}
