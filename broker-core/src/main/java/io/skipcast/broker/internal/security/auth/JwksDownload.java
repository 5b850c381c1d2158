package io.skipcast.broker.internal.security.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.KeyOperation;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.util.JSONObjectUtils;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.PublicKey;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import java.util.regex.Pattern;

/** Fetches and reads a JSON Web Key Set (RFC 7517). */
final class JwksDownload {
    static final Duration TIME_LIMIT = Duration.ofSeconds(4);
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_REDIRECTS = 3;
    /** What goes before the 32 bytes of an Ed25519 key in X.509 (RFC 8410, 10.1). */
    private static final String ED25519_PREFIX = "302a300506032b6570032100";

    /** {@code skipped} says what is wrong with each signing key that cannot be used. */
    record KeySet(List<TokenKey> keys, List<String> skipped) {}

    private JwksDownload() {}

    static URI requireTrustworthy(URI url) {
        boolean local = url.getHost() != null && LOOPBACK.matcher(url.getHost()).matches();
        if (url.getHost() != null && ("https".equals(url.getScheme()) || (local && "http".equals(url.getScheme())))) {
            return url;
        }
        throw new IllegalArgumentException("beyond loopback it must use https, or anyone on the way could add a key");
    }

    /** Blocks for at most {@link #TIME_LIMIT} at each address. */
    static KeySet fetch(URI start, Workers workers) throws IOException {
        URI url = start;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            HttpURLConnection http = (HttpURLConnection) url.toURL().openConnection();
            http.setInstanceFollowRedirects(false);
            http.setConnectTimeout((int) TIME_LIMIT.toMillis());
            http.setReadTimeout((int) TIME_LIMIT.toMillis());
            // A reply that trickles never meets the read timeout.
            Deadline deadline = Deadline.after(TIME_LIMIT);
            ScheduledFuture<?> cutOff = workers.after(TIME_LIMIT, () -> workers.execute(http::disconnect));
            try {
                int status = http.getResponseCode();
                String location = http.getHeaderField("Location");
                if (status == HttpURLConnection.HTTP_OK) {
                    return parse(read(http.getInputStream(), deadline));
                }
                if (status / 100 != 3 || location == null) {
                    throw new IOException("it answered with status " + status);
                }
                url = redirect(url, location);
            } finally {
                cutOff.cancel(false);
                http.disconnect();
            }
        }
        throw new IOException("it redirects more than " + MAX_REDIRECTS + " times");
    }

    private static URI redirect(URI from, String location) throws IOException {
        try {
            URI to = requireTrustworthy(from.resolve(location));
            if (from.getScheme().equals("https") && !to.getScheme().equals("https")) {
                throw new IOException("it redirects from https to plain http");
            }
            return to;
        } catch (IllegalArgumentException e) {
            throw new IOException("it redirects to an address that cannot be trusted: " + e.getMessage(), e);
        }
    }

    private static String read(InputStream in, Deadline deadline) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] chunk = new byte[8192];
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            body.write(chunk, 0, count);
            if (body.size() > MAX_BYTES || deadline.passed()) {
                throw new IOException(
                        "its answer takes over " + TIME_LIMIT.toSeconds() + " s or " + MAX_BYTES + " bytes");
            }
        }
        return body.toString(UTF_8);
    }

    private static KeySet parse(String json) throws IOException {
        Map<String, Object>[] entries;
        try {
            entries = JSONObjectUtils.getJSONObjectArray(JSONObjectUtils.parse(json), "keys");
        } catch (ParseException e) {
            throw new IOException("its answer is not a key set in JSON", e);
        }
        if (entries == null) {
            throw new IOException("its answer is not a key set, since it has no \"keys\"");
        }
        KeySet set = new KeySet(new ArrayList<>(), new ArrayList<>());
        for (Map<String, Object> entry : entries) {
            try {
                JWK jwk = JWK.parse(entry);
                if (signs(jwk)) {
                    String algorithm = jwk.getAlgorithm() == null || jwk instanceof OctetKeyPair
                            ? null
                            : jwk.getAlgorithm().getName();
                    set.keys.add(new TokenKey(publicKey(jwk), jwk.getKeyID(), algorithm));
                }
            } catch (ParseException | JOSEException | RuntimeException e) {
                set.skipped.add((entry == null ? null : entry.get("kid")) + ": " + e.getMessage());
            }
        }
        return set;
    }

    private static boolean signs(JWK jwk) {
        return (jwk.getKeyUse() == null || jwk.getKeyUse().equals(KeyUse.SIGNATURE))
                && (jwk.getKeyOperations() == null || jwk.getKeyOperations().contains(KeyOperation.VERIFY));
    }

    private static PublicKey publicKey(JWK jwk) throws JOSEException {
        if (jwk instanceof OctetKeyPair pair && pair.getCurve().equals(Curve.Ed25519)) {
            return TokenKeyFiles.publicKey(
                    HexFormat.of().parseHex(ED25519_PREFIX + HexFormat.of().formatHex(pair.getDecodedX())));
        }
        if (jwk instanceof AsymmetricJWK asymmetric) {
            return asymmetric.toPublicKey();
        }
        throw new JOSEException("a published key cannot be a shared secret");
    }
}
