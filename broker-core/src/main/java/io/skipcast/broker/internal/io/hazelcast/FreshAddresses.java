package io.skipcast.broker.internal.io.hazelcast;

import io.netty.resolver.HostsFileEntriesProvider;
import io.netty.util.NetUtil;
import java.io.File;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Resolves a name past the JVM's cache, which keeps an answer for 30 s and a failure for 10 s, and whose settings are
 * the host's. The cache tells upper case from lower, while DNS and /etc/hosts do not, so each second asks for the name
 * in another spelling. The system's own resolver still answers, with its search domains.
 */
final class FreshAddresses {
    /** Their 64 spellings outlast the cache, and bound what is added to it. */
    private static final int VARIED_LETTERS = 6;

    private FreshAddresses() {}

    static InetAddress[] of(String host) throws UnknownHostException {
        if (NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)) {
            return InetAddress.getAllByName(host);
        }
        String hostsFile = System.getProperty("jdk.net.hosts.file");
        if (hostsFile != null) {
            return inFile(new File(hostsFile), host);
        }
        try {
            return InetAddress.getAllByName(spell(host, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime())));
        } catch (UnknownHostException e) {
            // A resolver may mind the case after all.
            return InetAddress.getAllByName(host);
        }
    }

    /** A JVM that is given a hosts file asks nothing else, and searches it with regard to case. */
    private static InetAddress[] inFile(File file, String host) throws UnknownHostException {
        HostsFileEntriesProvider entries = HostsFileEntriesProvider.parser().parseSilently(file);
        InetAddress[] addresses = Stream.of(entries.ipv4Entries(), entries.ipv6Entries())
                .flatMap(byName -> byName.getOrDefault(host.toLowerCase(Locale.ROOT), List.of()).stream())
                .toArray(InetAddress[]::new);
        return addresses.length > 0 ? addresses : InetAddress.getAllByName(host);
    }

    /** Each of the number's low bits sets the case of one letter. */
    private static String spell(String host, long number) {
        char[] name = host.toCharArray();
        int letters = 0;
        for (int i = 0; i < name.length && letters < VARIED_LETTERS; i++) {
            if (name[i] < 128 && Character.isLetter(name[i])) {
                boolean upper = (number >> letters++ & 1) == 1;
                name[i] = upper ? Character.toUpperCase(name[i]) : Character.toLowerCase(name[i]);
            }
        }
        return new String(name);
    }
}
