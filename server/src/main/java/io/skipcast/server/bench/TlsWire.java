package io.skipcast.server.bench;

import io.skipcast.broker.internal.standalone.BrokerFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** TLS, with the broker's certificate and host name checked. */
final class TlsWire implements Wire {
    private final Wire below;
    private final Buffers buffers;
    private final SSLEngine engine;
    private final Carry unread = new Carry();
    private final Carry unsent = new Carry();

    TlsWire(Wire below, SSLContext context, InetSocketAddress address, Buffers buffers) throws SSLException {
        this.below = below;
        this.buffers = buffers;
        engine = context.createSSLEngine(address.getHostString(), address.getPort());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        engine.beginHandshake();
    }

    static SSLContext trusting(@Nullable Path caFile) {
        try {
            if (caFile == null) {
                return SSLContext.getDefault();
            }
            KeyStore trusted = KeyStore.getInstance("PKCS12");
            trusted.load(null, null);
            InputStream pem =
                    new ByteArrayInputStream(BrokerFiles.readText(caFile).getBytes(StandardCharsets.UTF_8));
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                trusted.setCertificateEntry("ca" + trusted.size(), certificate);
            }
            Workload.require(trusted.size() > 0, "--cafile: " + caFile + " holds no certificate");
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalArgumentException("--cafile: " + e.getMessage(), e);
        }
    }

    @Override
    public void read(ByteBuffer into) throws IOException {
        ByteBuffer in = unread.restore(buffers.tlsIn);
        below.read(in);
        in.flip();
        while (in.hasRemaining()) {
            SSLEngineResult result = engine.unwrap(in, into);
            if (result.getStatus() == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
                break;
            }
            requireOk(result);
            if (result.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
                send(unsent.take());
            }
        }
        unread.keep(in);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        if (unsent.isEmpty()) {
            send(bytes);
        } else {
            unsent.keep(bytes);
        }
    }

    /** Does what the handshake asks, and sends as much as it allows. */
    private void send(ByteBuffer bytes) throws IOException {
        while (true) {
            HandshakeStatus status = engine.getHandshakeStatus();
            if (status == HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (status == HandshakeStatus.NEED_WRAP
                    || (status == HandshakeStatus.NOT_HANDSHAKING && bytes.hasRemaining())) {
                requireOk(engine.wrap(bytes, buffers.tlsOut.clear()));
                below.write(buffers.tlsOut.flip());
            } else {
                unsent.keep(bytes);
                return;
            }
        }
    }

    private static void requireOk(SSLEngineResult result) throws SSLException {
        if (result.getStatus() != SSLEngineResult.Status.OK) {
            throw new SSLException("TLS ended: " + result.getStatus());
        }
    }
}
