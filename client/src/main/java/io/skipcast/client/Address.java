package io.skipcast.client;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a broker listens. The host is in lower case, and is never resolved here.
 *
 * @param path empty unless the scheme is one of WebSocket
 */
record Address(Scheme scheme, String host, int port, String path) {
    private static final Pattern FORM = Pattern.compile(
            "(?:(?<scheme>mqtts?|wss?)://)?(?:\\[(?<v6>[0-9a-f.]*:[0-9a-f:.]+)]|(?<name>[a-z0-9_.-]{1,253}))"
                    + "(?::(?<port>\\d{1,5}))?(?<path>/[\\w.~/:=+-]*)?",
            Pattern.CASE_INSENSITIVE);

    enum Scheme {
        MQTT(1883),
        MQTTS(8883),
        WS(80),
        WSS(443);

        final int defaultPort;

        Scheme(int defaultPort) {
            this.defaultPort = defaultPort;
        }

        boolean isSecure() {
            return this == MQTTS || this == WSS;
        }

        boolean isWebSocket() {
            return this == WS || this == WSS;
        }
    }

    /** Reads a URL, or a host with or without a port. {@code tls} and {@code barePort} fill in what the latter leaves out. */
    static Address parse(String text, boolean tls, int barePort) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw malformed(text);
        }
        boolean bare = parts.group("scheme") == null;
        Scheme scheme =
                bare ? bareScheme(tls) : Scheme.valueOf(parts.group("scheme").toUpperCase(Locale.ROOT));
        String host = Objects.requireNonNullElse(parts.group("v6"), parts.group("name"))
                .toLowerCase(Locale.ROOT);
        int defaultPort = bare ? barePort : scheme.defaultPort;
        int port = parts.group("port") != null ? Integer.parseInt(parts.group("port")) : defaultPort;
        Require.range("the port of " + host, port, 1, 65_535);
        String path = Objects.requireNonNullElse(parts.group("path"), "");
        if (scheme.isWebSocket()) {
            return new Address(scheme, host, port, path.isEmpty() ? "/mqtt" : path);
        }
        if (path.length() > 1) {
            throw malformed(text);
        }
        return new Address(scheme, host, port, "");
    }

    static Address parse(String text, boolean tls) {
        return parse(text, tls, bareScheme(tls).defaultPort);
    }

    @Override
    public String toString() {
        String authority = (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        return scheme.isWebSocket() ? scheme.name().toLowerCase(Locale.ROOT) + "://" + authority + path : authority;
    }

    private static Scheme bareScheme(boolean tls) {
        return tls ? Scheme.MQTTS : Scheme.MQTT;
    }

    /** It leaves out the parts of a URL that may hold a secret. */
    private static IllegalArgumentException malformed(String text) {
        return new IllegalArgumentException(
                "a broker's address is host, host:port, [IPv6]:port, or an mqtt, mqtts, ws or wss URL with no user or query, not \""
                        + text.replaceFirst("[^/]*@", "...@").replaceFirst("\\?.*", "?...") + "\"");
    }
}
