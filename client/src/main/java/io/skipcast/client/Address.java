package io.skipcast.client;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a broker listens. The host is in lower case, and is never resolved here. */
record Address(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:\\[(?<v6>[0-9a-f.]*:[0-9a-f:.]+)]|(?<name>[a-z0-9_.-]{1,253}))(?::(?<port>\\d{1,5}))?");

    static Address parse(String text, int defaultPort) {
        Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "a broker's address is host, host:port or [IPv6]:port, not \"" + text + "\"");
        }
        String host = parts.group("v6") != null ? parts.group("v6") : parts.group("name");
        int port = parts.group("port") != null ? Integer.parseInt(parts.group("port")) : defaultPort;
        return new Address(host, (int) Require.range("the port of " + host, port, 1, 65_535));
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
