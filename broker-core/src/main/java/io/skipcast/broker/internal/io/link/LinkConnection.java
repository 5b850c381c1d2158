package io.skipcast.broker.internal.io.link;

import io.skipcast.wire.MalformedException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import org.jspecify.annotations.Nullable;

/**
 * One socket: its handshake, then frames. Both ends send an empty frame now and then, so that silence means a fault.
 * Time is counted in ticks, so that a pause of this JVM is not taken for the other side's silence.
 */
final class LinkConnection {
    static final int TICK_MILLIS = 100;

    private static final byte[] HEARTBEAT = new byte[0];
    private static final int HEARTBEATS_PER_SILENCE = 6;

    interface Listener {
        void opened(LinkConnection connection);

        void received(byte[] frame);

        /** An Error, which is the broker's trouble and not the link's. */
        void failed(Throwable error);

        /** Called once. {@code notable} if the cause is a fault in the settings or the protocol. */
        void closed(LinkConnection connection, String cause, boolean notable);
    }

    private final NetSocket socket;
    private final LinkOptions options;
    private final Handshake.Side handshake;
    private final Listener listener;
    private final FrameReader reader = new FrameReader(Handshake.MAX_FRAME_BYTES);
    private @Nullable FrameCipher cipher;
    private boolean open;
    private boolean closed;
    private boolean paused;
    private long queuedBytes;
    private int unheardMillis;
    private int quietMillis;

    LinkConnection(NetSocket socket, LinkOptions options, Handshake.Side handshake, Listener listener) {
        this.socket = socket;
        this.options = options;
        this.handshake = handshake;
        this.listener = listener;
        socket.handler(this::read);
        socket.exceptionHandler(failure -> {
            close(failure.toString(), false);
            if (failure instanceof Error) {
                listener.failed(failure);
            }
        });
        socket.closeHandler(nothing -> close("the connection was closed", false));
    }

    boolean isOpen() {
        return open && !closed;
    }

    /** Returns false, having sent nothing, if the frame does not fit in the queue. */
    boolean send(byte[] frame) {
        int bytes = Integer.BYTES + frame.length;
        if (queuedBytes > 0 && queuedBytes + bytes > options.queueBytes()) {
            return false;
        }
        queuedBytes += bytes;
        quietMillis = 0;
        socket.write(FrameReader.framed(cipher == null ? frame : cipher.seal(frame)))
                .onComplete(written -> queuedBytes -= bytes);
        return true;
    }

    void pause(boolean pause) {
        if (pause == paused) {
            return;
        }
        paused = pause;
        if (pause) {
            socket.pause();
        } else {
            socket.resume();
        }
    }

    void tick() {
        unheardMillis = paused ? 0 : unheardMillis + TICK_MILLIS;
        quietMillis += TICK_MILLIS;
        if (unheardMillis > options.silenceMillis()) {
            close((open ? "silence for " : "no handshake within ") + options.silenceMillis() + " ms", false);
        } else if (isOpen() && queuedBytes == 0 && quietMillis >= options.silenceMillis() / HEARTBEATS_PER_SILENCE) {
            send(HEARTBEAT);
        }
    }

    void close(String cause, boolean notable) {
        if (!closed) {
            closed = true;
            socket.close();
            listener.closed(this, cause, notable);
        }
    }

    private void read(Buffer bytes) {
        if (closed) {
            return;
        }
        if (open) {
            unheardMillis = 0;
        }
        try {
            reader.read(bytes, this::onFrame);
        } catch (Handshake.RefusedException e) {
            close(String.valueOf(e.getMessage()), !e.isPassing());
        } catch (MalformedException e) {
            String hint = open ? "" : "; is it a broker's link, and is TLS on at both ends or neither?";
            close("it sent what cannot be read (" + e.getMessage() + ")" + hint, true);
        } catch (RuntimeException e) {
            // The rest of these bytes is lost, so the stream cannot go on.
            close(e.toString(), true);
            throw e;
        }
    }

    private void onFrame(byte[] frame) {
        if (closed) {
            return;
        }
        if (open) {
            byte[] plain = cipher == null ? frame : cipher.open(frame);
            if (plain.length > 0) {
                listener.received(plain);
            }
        } else if (handshake.receive(frame, this::send)) {
            open = true;
            unheardMillis = 0;
            cipher = handshake.cipher();
            reader.limit(options.maxFrameBytes() + FrameCipher.TAG_BYTES);
            listener.opened(this);
        }
    }
}
