package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.hazelcast.HazelcastCluster;
import io.skipcast.broker.internal.hazelcast.HazelcastOptions;
import io.skipcast.broker.internal.link.HostPort;
import io.skipcast.broker.internal.link.LinkOptions;
import io.skipcast.broker.internal.link.Links;
import io.skipcast.broker.internal.transport.Tls;
import io.skipcast.node.membership.Member;
import io.vertx.core.Future;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One life's ties to the other brokers: its links and its Hazelcast member. A lone broker never makes one. */
record Peering(Member self, Links links, HazelcastCluster hazelcast) {
    /**
     * Blocks until both are listening.
     *
     * @param unlinked this life, less the address of its links
     * @param ports the ports of the life before, which the other brokers may know this one by
     */
    static Peering open(Site site, Member unlinked, Map<Port, Integer> ports, Executor core, Resources resources)
            throws IOException {
        Settings settings = site.settings();
        Setting<String> bind = Blueprint.clusterBind(settings);
        Links links = listen(site, unlinked.id(), ports.getOrDefault(Port.LINK, settings.get(Keys.LINK_PORT)));
        resources.onClose("the broker links", () -> onCore(site, links::close));
        String link = settings.find(Keys.LINK_ADVERTISE)
                .orElseGet(() -> new HostPort(Listeners.advertisedHost(settings, bind), links.port()).toString());
        Member self = new Member(
                unlinked.id(), unlinked.name(), unlinked.priority(), link, unlinked.mqtt(), unlinked.websocket());
        HazelcastOptions options = new HazelcastOptions(
                settings.get(bind),
                ports.getOrDefault(Port.CLUSTER, settings.get(Keys.CLUSTER_PORT)),
                settings.find(Keys.CLUSTER_ADVERTISE)
                        .or(() -> settings.find(Keys.ADVERTISE))
                        .orElse(null),
                settings.get(Keys.JOIN),
                site.blueprint().secret(),
                settings.get(Keys.EVICTION).toMillis(),
                site.metMembers());
        return new Peering(self, links, HazelcastCluster.start(options, self, core));
    }

    Map<Port, Integer> ports() {
        return Map.of(Port.CLUSTER, hazelcast.port(), Port.LINK, links.port());
    }

    private static Links listen(Site site, long id, int port) {
        Settings settings = site.settings();
        String host = settings.get(Blueprint.clusterBind(settings));
        // A frame holds a batch, whose last message may be as large as a packet.
        int frameBytes = (64 << 20) + settings.get(Keys.MAX_PACKET).intValue();
        LinkOptions options = new LinkOptions(host, port, site.blueprint().secret(), tls(site.blueprint()))
                .withMaxFrameBytes(frameBytes);
        Future<Links> links = onCore(site, () -> Links.listen(site.vertx(), options, id, site.stats()));
        return Listeners.awaitBound(links, host, port, Keys.LINK_PORT);
    }

    private static LinkOptions.@Nullable Tls tls(Blueprint blueprint) {
        TrustOptions authorities = blueprint.linkAuthorities();
        Tls tls = blueprint.tls();
        return authorities == null || tls == null ? null : new LinkOptions.Tls(tls.identity(), authorities);
    }

    private static <T> Future<T> onCore(Site site, Supplier<Future<T>> step) {
        return Future.fromCompletionStage(CompletableFuture.supplyAsync(step, site.core()))
                .compose(started -> started);
    }
}
