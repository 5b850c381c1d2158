package io.skipcast.broker.internal.mqtt.transport;

import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** The JDK's TLS, with the peer's address added to each failed handshake's cause. Vert.x passes on only that cause. */
final class TlsPeers extends JdkSSLEngineOptions {
    /** The other end of the socket, which behind a proxy is the proxy. Empty if the failure is not that of a TLS handshake. */
    static Optional<String> addressIn(Throwable failure) {
        return Stream.of(failure.getSuppressed())
                .filter(Peer.class::isInstance)
                .findFirst()
                .map(Throwable::getMessage);
    }

    @Override
    public TlsPeers copy() {
        return new TlsPeers();
    }

    @Override
    public SslContextFactory sslContextFactory() {
        return new DefaultSslContextFactory(SslProvider.JDK, false) {
            @Override
            public SslContext create() throws SSLException {
                return new PeerNaming(super.create());
            }
        };
    }

    private static final class PeerNaming extends DelegatingSslContext {
        PeerNaming(SslContext context) {
            super(context);
        }

        @Override
        protected void initEngine(SSLEngine engine) {}

        @Override
        protected void initHandler(SslHandler handler) {
            handler.handshakeFuture().addListener(handshake -> {
                if (!handshake.isSuccess()) {
                    handshake.cause().addSuppressed(new Peer(handler.engine()));
                }
            });
        }
    }

    private static final class Peer extends Exception {
        private static final long serialVersionUID = 1;

        Peer(SSLEngine engine) {
            super(engine.getPeerHost() + ":" + engine.getPeerPort(), null, false, false);
        }
    }
}
