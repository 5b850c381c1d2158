package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.Plugin;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.Sources;
import io.skipcast.broker.internal.io.hazelcast.Founders;
import io.skipcast.broker.internal.io.link.ClusterSecret;
import io.skipcast.broker.internal.mqtt.transport.Tls;
import io.skipcast.broker.internal.plugins.Plugins;
import io.skipcast.broker.internal.security.auth.AuthConfig;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that can be known of a broker before it starts, with the checks that span several settings. */
record ValidatedConfig(
        Settings settings,
        Plugins plugins,
        AuthConfig auth,
        boolean allowAnonymous,
        @Nullable Tls tls,
        @Nullable TrustOptions linkAuthorities,
        ClusterSecret secret) {
    static ValidatedConfig of(Sources sources, List<Plugin> given) {
        Settings settings = sources.load(given);
        Plugins plugins = new Plugins(given);
        if (settings.get(Keys.LEASE).compareTo(settings.get(Keys.EVICTION)) >= 0) {
            throw settings.error(Keys.LEASE, "it must be shorter than cluster.eviction-timeout");
        }
        if (settings.find(Keys.MIN_COPIES).orElse(1) > 1 && !clustered(settings)) {
            throw settings.error(Keys.MIN_COPIES, "a broker with no cluster.join has only one copy");
        }
        if (settings.find(Keys.BOOTSTRAP_SIZE).isEmpty() && Founders.isOneName(settings.get(Keys.JOIN))) {
            throw settings.error(
                    Keys.JOIN,
                    "one DNS name may stand for any number of brokers; set cluster.bootstrap-size to a majority of them, so that no broker founds a cluster of its own");
        }
        AuthConfig auth = new AuthConfig(settings, plugins);
        boolean allowAnonymous = allowAnonymous(settings, auth.authenticates() || plugins.authenticates());
        requireAccessControl(settings, auth, plugins, allowAnonymous);
        return new ValidatedConfig(
                settings,
                plugins,
                auth,
                allowAnonymous,
                TlsFiles.read(settings),
                TlsFiles.authorities(settings, Keys.LINK_CA),
                secret(settings));
    }

    static boolean clustered(Settings settings) {
        return !settings.get(Keys.JOIN).isEmpty();
    }

    /** The setting that says where the cluster and link ports listen. */
    static Setting<String> clusterBind(Settings settings) {
        return settings.find(Keys.CLUSTER_BIND).isPresent() ? Keys.CLUSTER_BIND : Keys.BIND;
    }

    private static boolean allowAnonymous(Settings settings, boolean authenticates) {
        boolean loopback = isLoopback(settings, Keys.BIND);
        boolean allowed = settings.find(Keys.ALLOW_ANONYMOUS).orElse(loopback && !authenticates);
        boolean listens = BoundPorts.CLIENT_PORTS.values().stream()
                .anyMatch(port -> settings.find(port).isPresent());
        if (listens && !loopback && !allowed && !authenticates) {
            throw settings.error(
                    Keys.BIND,
                    "anyone who can reach " + settings.get(Keys.BIND)
                            + " could connect; set up authentication, such as auth.password-file, or set auth.allow-anonymous to true");
        }
        return allowed;
    }

    /** An identity provider usually knows far more people than the broker is meant for. */
    private static void requireAccessControl(
            Settings settings, AuthConfig auth, Plugins plugins, boolean allowAnonymous) {
        boolean controlled = settings.find(Keys.ACL_FILE).isPresent() || plugins.authorizes();
        if (!auth.takesTokens() || controlled || isLoopback(settings, Keys.BIND) || settings.get(Keys.JWT_ALL_TOPICS)) {
            return;
        }
        if (settings.find(Keys.JWT_ACL_CLAIM).isEmpty()) {
            throw settings.error(
                    Keys.BIND,
                    "everyone with a token could read and write every topic; set auth.acl-file or auth.jwt.acl-claim, or set auth.jwt.allow-all-topics to true");
        }
        if (allowAnonymous || auth.takesPasswordsOrCertificates() || plugins.authenticates()) {
            throw settings.error(
                    Keys.JWT_ACL_CLAIM,
                    "clients that come in without a token could read and write every topic; set auth.acl-file, or let in only tokens");
        }
    }

    private static ClusterSecret secret(Settings settings) {
        Path file = settings.find(Keys.SECRET_FILE).orElse(null);
        if (file != null) {
            try {
                return ClusterSecret.read(file);
            } catch (IOException e) {
                throw settings.error(Keys.SECRET_FILE, String.valueOf(e.getMessage()));
            }
        }
        Setting<String> bind = clusterBind(settings);
        if (clustered(settings) && !isLoopback(settings, bind)) {
            throw settings.error(
                    bind,
                    "a cluster beyond loopback needs cluster.secret-file: the same long, random text on every broker");
        }
        return ClusterSecret.NONE;
    }

    private static boolean isLoopback(Settings settings, Setting<String> host) {
        try {
            return InetAddress.getByName(settings.get(host)).isLoopbackAddress();
        } catch (UnknownHostException e) {
            throw settings.error(host, "no address is known for " + settings.get(host));
        }
    }
}
