package io.skipcast.client;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The hosts to which a redirect may send the client, and with it the credentials. It never asks DNS. */
final class AllowedHosts {
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "::1");
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern NAME = Pattern.compile("(\\*\\.)?[a-z0-9_.-]+");

    private final List<Predicate<String>> rules = new ArrayList<>();

    AllowedHosts(List<Address> bootstrap, List<String> patterns) {
        bootstrap.forEach(address -> rules.add(rule(address.host())));
        patterns.forEach(pattern -> rules.add(rule(pattern.strip().toLowerCase(Locale.ROOT))));
    }

    boolean contains(String host) {
        return rules.stream().anyMatch(rule -> rule.test(host));
    }

    private static Predicate<String> rule(String pattern) {
        if (pattern.equals("*")) {
            return host -> true;
        }
        if (LOOPBACK.contains(pattern)) {
            return LOOPBACK::contains;
        }
        if (NAME.matcher(pattern).matches()) {
            return pattern.startsWith("*") ? host -> host.endsWith(pattern.substring(1)) : pattern::equals;
        }
        return network(pattern);
    }

    private static Predicate<String> network(String pattern) {
        String[] parts = pattern.split("/", 2);
        byte[] base = literal(parts[0]);
        if (base == null || (parts.length == 2 && !parts[1].matches("\\d{1,3}"))) {
            throw new IllegalArgumentException(
                    "an allowed host is a name, *.domain, an IP address, a CIDR block or *, not \"" + pattern + "\"");
        }
        int bits = base.length * Byte.SIZE;
        int prefix = parts.length == 2 ? Integer.parseInt(parts[1]) : bits;
        Require.range("the prefix length of " + pattern, prefix, 0, bits);
        return host -> {
            byte[] ip = literal(host);
            return ip != null
                    && ip.length == base.length
                    && new BigInteger(1, ip).xor(new BigInteger(1, base)).bitLength() <= bits - prefix;
        };
    }

    private static byte @Nullable [] literal(String host) {
        if (!IPV4.matcher(host).matches() && !host.contains(":")) {
            return null;
        }
        try {
            // Brackets make Java parse the text, where it might otherwise look it up.
            return InetAddress.getByName(host.contains(":") ? "[" + host + "]" : host)
                    .getAddress();
        } catch (UnknownHostException e) {
            return null;
        }
    }
}
