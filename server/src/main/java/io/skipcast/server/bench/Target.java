package io.skipcast.server.bench;

import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Where the load goes, and in which protocol. */
public final class Target {
    @Option(
            names = {"-h", "--host"},
            paramLabel = "HOST",
            description = "The broker (default: 127.0.0.1).")
    private String host = "127.0.0.1";

    @Option(
            names = {"-P", "--ports"},
            split = ",",
            paramLabel = "[HOST:]PORT",
            description = "Ports, which the clients take in turn (default: 1883).")
    private List<String> ports = List.of("1883");

    @Option(
            names = {"-S", "--subscriber-ports"},
            split = ",",
            paramLabel = "[HOST:]PORT",
            description = "Other ports for the subscribers.")
    private List<String> subscriberPorts = List.of();

    @Option(
            names = {"-5", "--mqtt5"},
            description = "Speak MQTT 5 rather than 3.1.1.")
    boolean mqtt5;

    /** Null for MQTT. */
    Protocol.@Nullable Factory protocol;

    @Option(names = "--websocket", description = "Use WebSocket, at the path /mqtt.")
    boolean websocket;

    @Option(names = "--tls", description = "Use TLS, and trust what the JDK trusts.")
    private boolean tls;

    @Option(names = "--cafile", paramLabel = "FILE", description = "Use TLS, and trust these PEM certificates.")
    private @Nullable Path caFile;

    @Option(
            names = {"-u", "--username"},
            paramLabel = "USER",
            description = "Every client's MQTT user name.")
    @Nullable
    String user;

    @Option(names = "--pw", paramLabel = "PASSWORD", description = "Their password.")
    @Nullable
    String password;

    @Option(
            names = {"-B", "--pids"},
            split = ",",
            paramLabel = "PID",
            description = "The broker's processes on this machine, for their CPU time and memory.")
    List<Long> pids = List.of();

    /** Reads the flags of {@code skipcast bench}. */
    public static Target of(List<String> flags) {
        return CommandLine.populateCommand(new Target(), flags.toArray(String[]::new));
    }

    /** Has the load speak another protocol than MQTT. */
    public Target speaking(Protocol.Factory other) {
        protocol = other;
        return this;
    }

    void validate() {

        Workload.require(password == null || user != null, "--pw needs --username");
        for (String credential :
                Stream.of(user, password).filter(Objects::nonNull).toList()) {
            Workload.require(
                    credential.getBytes(StandardCharsets.UTF_8).length <= 65_535,
                    "a user name or password has at most 65,535 bytes");
        }
        for (long pid : pids) {
            Workload.require(ProcessHandle.of(pid).isPresent(), "--pids: there is no process " + pid);
        }
    }

    List<InetSocketAddress> publisherAddresses() {
        return ports.stream().map(this::resolve).toList();
    }

    List<InetSocketAddress> subscriberAddresses() {
        return subscriberPorts.isEmpty()
                ? publisherAddresses()
                : subscriberPorts.stream().map(this::resolve).toList();
    }

    @Nullable
    SSLContext tlsContext() {
        return isTls() ? TlsWire.trusting(caFile) : null;
    }

    private boolean isTls() {
        return tls || caFile != null;
    }

    private InetSocketAddress resolve(String entry) {
        int colon = entry.lastIndexOf(':');
        String port = entry.substring(colon + 1).strip();
        Workload.require(
                port.matches("[1-9][0-9]{0,4}") && Integer.parseInt(port) <= 65_535,
                "'" + entry + "' is no port from 1 to 65535");
        InetSocketAddress address =
                new InetSocketAddress((colon < 0 ? host : entry.substring(0, colon)).strip(), Integer.parseInt(port));
        Workload.require(!address.isUnresolved(), "unknown host " + address.getHostString());
        return address;
    }
}
