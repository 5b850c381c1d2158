package io.skipcast.broker.internal.io.link;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address as people write it: {@code host}, {@code host:port}, {@code [::1]:port} or a bare IPv6 address. */
public record HostPort(String host, int port) {
    private static final String IPV6 = "[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*(?:%[\\w.-]+)?";
    private static final Pattern FORM = Pattern.compile("(?:([\\w.-]+)|\\[(" + IPV6 + ")])(?::(\\d{1,5}))?");

    public static HostPort parse(String text, int defaultPort) {
        String address = text.strip();
        if (address.matches(IPV6)) {
            return new HostPort(address, defaultPort);
        }
        Matcher form = FORM.matcher(address);
        if (form.matches()) {
            int port = form.group(3) == null ? defaultPort : Integer.parseInt(form.group(3));
            if (port <= 0xFFFF) {
                return new HostPort(form.group(form.group(1) != null ? 1 : 2), port);
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not HOST or HOST:PORT, with a port up to 65535");
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
