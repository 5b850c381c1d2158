package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.config.AdvancedNetworkConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import com.hazelcast.instance.EndpointQualifier;
import com.hazelcast.spi.MemberAddressProvider;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.node.membership.Member;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.UUID;

/** The whole configuration of a Hazelcast member. None of it comes from a file. */
final class MemberConfig {

    private static final int CONNECT_TIMEOUT_SECONDS = 2;

    private MemberConfig() {}

    static Config of(HazelcastOptions options, Member self, JoinList joinList) throws IOException {
        Config config = new Config();
        config.setInstanceName("skipcast-" + UUID.randomUUID().toString().substring(0, 13));
        config.setClusterName(
                "skipcast-" + HexFormat.of().formatHex(options.secret().derive("cluster name"), 0, 8));
        config.setClassLoader(MemberConfig.class.getClassLoader());
        MemberAttributes.of(self, options.secret()).forEach(config.getMemberAttributeConfig()::setAttribute);
        keepToItself(config);
        useFewThreads(config);
        actQuickly(config, options.suspicionMillis());
        configureNetwork(config.getAdvancedNetworkConfig(), options, joinList);
        restrictSerialization(config.getSerializationConfig());

        return config;
    }

    private static void keepToItself(Config config) {
        config.setProperty("hazelcast.phone.home.enabled", "false");
        config.setProperty("hazelcast.shutdownhook.enabled", "false");
        config.setProperty("hazelcast.socket.bind.any", "false");
        config.setProperty("hazelcast.logging.type", "slf4j");
        config.setProperty("hazelcast.logging.details.enabled", "false");
        config.setProperty("hazelcast.jmx", "false");
        config.getMetricsConfig().setEnabled(false);
        config.getJetConfig().setEnabled(false);
        config.getManagementCenterConfig().setDataAccessEnabled(false);
        // The advanced network section replaces this one, but it must never be what turns detection on.
        config.getNetworkConfig().getJoin().getAutoDetectionConfig().setEnabled(false);
    }

    private static void useFewThreads(Config config) {
        config.setProperty("hazelcast.partition.count", "61");
        config.setProperty("hazelcast.operation.thread.count", "2");
        config.setProperty("hazelcast.operation.generic.thread.count", "2");
        config.setProperty("hazelcast.operation.response.thread.count", "1");
        config.setProperty("hazelcast.io.thread.count", "1");
        config.setProperty("hazelcast.event.thread.count", "1");
        config.setProperty("hazelcast.health.monitoring.level", "OFF");
    }

    private static void actQuickly(Config config, long suspicionMillis) {
        config.setProperty("hazelcast.wait.seconds.before.join", "0");
        config.setProperty("hazelcast.max.join.seconds", "30");
        config.setProperty("hazelcast.heartbeat.interval.seconds", "1");
        // FailureDetector takes the place of this timeout, by which Hazelcast also drops heartbeats that look old.
        config.setProperty("hazelcast.max.no.heartbeat.seconds", Integer.toString(Integer.MAX_VALUE));
        // A joiner would wait two minutes for a member that it cannot reach. The views deal with such a one.
        config.setProperty("hazelcast.connect.all.wait.seconds", "0");
        // The mastership claim timeout stays at its default. It is also a count of tries, and with few of them a new
        // master drops the healthy members that have yet to miss the old one.
        config.setProperty("hazelcast.merge.first.run.delay.seconds", "1");
        config.setProperty("hazelcast.merge.next.run.delay.seconds", "1");
        // A larger cluster that finds this member leaves its address here, and the merge needs it at the next search.
        // Any longer, and each search would wait for members that have died. The join list offers those once they
        // listen.
        config.setProperty("hazelcast.tcp.join.previously.joined.member.address.retention.seconds", "2");
        config.setProperty("hazelcast.member.list.publish.interval.seconds", "5");
        config.setProperty("hazelcast.partition.table.send.interval", "5");
        config.setProperty("hazelcast.invocation.retry.pause.millis", "100");

        config.setProperty("hazelcast.operation.call.timeout.millis", Long.toString(3 * suspicionMillis));
    }

    /** With an endpoint for members only, Hazelcast refuses its clients, REST and Memcache. */
    private static void configureNetwork(AdvancedNetworkConfig network, HazelcastOptions options, JoinList joinList)
            throws IOException {
        ServerSocketEndpointConfig endpoint = new ServerSocketEndpointConfig();
        endpoint.setPort(options.port()).setPortAutoIncrement(false);
        endpoint.setSocketConnectTimeoutSeconds(CONNECT_TIMEOUT_SECONDS);
        network.setEnabled(true).setMemberEndpointConfig(endpoint);

        JoinConfig join = network.getJoin();
        join.getMulticastConfig().setEnabled(false);
        join.getAutoDetectionConfig().setEnabled(false);
        join.setTcpIpConfig(joinList.setEnabled(true).setConnectionTimeoutSeconds(CONNECT_TIMEOUT_SECONDS));

        String host = HazelcastOptions.reachableHost(options.bind(), options.advertise());
        int port = options.advertise() == null
                ? 0
                : HostPort.parse(options.advertise(), 0).port();
        if (port != 0 && options.port() == 0) {
            throw new IOException("a port is advertised, so the port to bind cannot be 0");
        }
        Addresses addresses = new Addresses(socketAddress(options.bind(), options.port()), socketAddress(host, port));
        network.getMemberAddressProviderConfig().setEnabled(true).setImplementation(addresses);
    }

    /** Members are known by number, as in the join list, so that one member never has two names. */
    private static InetSocketAddress socketAddress(String host, int port) throws IOException {
        return new InetSocketAddress(
                InetAddress.getByAddress(InetAddress.getByName(host).getAddress()), port);
    }

    /**
     * Packets are deserialized before their sender is checked. Members need Java serialization only for the exceptions
     * that they send each other. An empty list would allow everything.
     */
    private static void restrictSerialization(SerializationConfig serialization) {
        JavaSerializationFilterConfig java = new JavaSerializationFilterConfig().setDefaultsDisabled(true);
        java.getBlacklist().addPrefixes("com.hazelcast.shaded.");
        java.getWhitelist()
                .addPrefixes("com.hazelcast.")
                .addPackages("java.lang")
                .addClasses(
                        "[Ljava.lang.StackTraceElement;",
                        "java.io.IOException",
                        "java.util.ArrayList",
                        "java.util.Collections$EmptyList",
                        "java.util.UUID",
                        "java.util.concurrent.CancellationException",
                        "java.util.concurrent.CompletionException",
                        "java.util.concurrent.ExecutionException",
                        "java.util.concurrent.RejectedExecutionException",
                        "java.util.concurrent.TimeoutException");
        serialization.setJavaSerializationFilterConfig(java);

        JavaSerializationFilterConfig compact = new JavaSerializationFilterConfig().setDefaultsDisabled(true);
        compact.getWhitelist().addClasses(Void.class.getName());
        serialization.getCompactSerializationConfig().setZeroConfigFilter(compact);
    }

    /** An advertised port of 0 stands for the one that was bound. */
    private record Addresses(InetSocketAddress bound, InetSocketAddress advertised) implements MemberAddressProvider {
        @Override
        public InetSocketAddress getBindAddress() {
            return bound;
        }

        @Override
        public InetSocketAddress getBindAddress(EndpointQualifier qualifier) {
            return bound;
        }

        @Override
        public InetSocketAddress getPublicAddress() {
            return advertised;
        }

        @Override
        public InetSocketAddress getPublicAddress(EndpointQualifier qualifier) {
            return advertised;
        }
    }
}
