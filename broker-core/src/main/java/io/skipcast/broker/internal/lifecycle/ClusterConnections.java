package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.io.hazelcast.HazelcastOptions;
import io.skipcast.broker.internal.io.hazelcast.JoiningMember;
import io.skipcast.broker.internal.io.link.HostPort;
import io.skipcast.broker.internal.io.link.LinkOptions;
import io.skipcast.broker.internal.io.link.Links;
import io.skipcast.broker.internal.mqtt.transport.Tls;
import io.skipcast.node.membership.Member;
import io.vertx.core.Future;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One incarnation's ties to the other brokers: its links and its Hazelcast member. A lone broker never makes one. */
record ClusterConnections(Member self, Links links, JoiningMember hazelcast) {
    /**
     * Blocks until both are listening.
     *
     * @param unlinked this incarnation, less the address of its links
     * @param ports the ports of the incarnation before, which the other brokers may know this one by
     */
    static ClusterConnections open(
            BrokerContext context, Member unlinked, Map<Port, Integer> ports, Executor nodeLoop, Resources resources)
            throws IOException {
        Settings settings = context.settings();
        Setting<String> bind = ValidatedConfig.clusterBind(settings);
        Links links = listen(context, unlinked.id(), ports.getOrDefault(Port.LINK, settings.get(Keys.LINK_PORT)));
        resources.onClose("the broker links", () -> onNodeLoop(context, links::close));
        String link = settings.find(Keys.LINK_ADVERTISE)
                .orElseGet(() -> new HostPort(BoundPorts.advertisedHost(settings, bind), links.port()).toString());
        Member self = new Member(
                unlinked.id(),
                unlinked.name(),
                unlinked.priority(),
                link,
                unlinked.mqtt(),
                unlinked.websocket(),
                unlinked.zone());
        HazelcastOptions options = new HazelcastOptions(
                settings.get(bind),
                ports.getOrDefault(Port.CLUSTER, settings.get(Keys.CLUSTER_PORT)),
                settings.find(Keys.CLUSTER_ADVERTISE)
                        .or(() -> settings.find(Keys.ADVERTISE))
                        .orElse(null),
                settings.get(Keys.JOIN),
                context.config().secret(),
                settings.get(Keys.EVICTION).toMillis(),
                context.metMembers());
        return new ClusterConnections(self, links, JoiningMember.start(options, self, nodeLoop, context.fatal()));
    }

    Map<Port, Integer> ports() {
        return Map.of(Port.CLUSTER, hazelcast.port(), Port.LINK, links.port());
    }

    private static Links listen(BrokerContext context, long id, int port) {
        Settings settings = context.settings();
        String host = settings.get(ValidatedConfig.clusterBind(settings));
        // A frame holds a batch, whose last message may be as large as a packet.
        int frameBytes = (64 << 20) + settings.get(Keys.MAX_PACKET).intValue();
        LinkOptions options = new LinkOptions(host, port, context.config().secret(), tls(context.config()))
                .withMaxFrameBytes(frameBytes);
        Future<Links> links = onNodeLoop(context, () -> Links.listen(context.vertx(), options, id, context.stats()));
        return BoundPorts.awaitBound(links, host, port, Keys.LINK_PORT);
    }

    private static LinkOptions.@Nullable Tls tls(ValidatedConfig config) {
        TrustOptions authorities = config.linkAuthorities();
        Tls tls = config.tls();
        return authorities == null || tls == null ? null : new LinkOptions.Tls(tls.identity(), authorities);
    }

    private static <T> Future<T> onNodeLoop(BrokerContext context, Supplier<Future<T>> step) {
        return Future.fromCompletionStage(context.onNodeLoop(step)).compose(started -> started);
    }
}
