package io.skipcast.node.routing;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.View;
import io.skipcast.node.routing.interest.Advertiser;
import io.skipcast.node.routing.interest.Lookups;
import io.skipcast.node.routing.interest.Overlay;
import io.skipcast.node.routing.interest.RouteCache;
import io.skipcast.node.routing.interest.Witness;
import io.skipcast.node.routing.publish.InboundStreams;
import io.skipcast.node.routing.publish.LocalDelivery;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.routing.publish.PublishFlush;
import io.skipcast.node.routing.publish.PublishSampler;
import io.skipcast.node.routing.publish.PublishSender;
import io.skipcast.node.routing.publish.Tree;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Assembles routing: the {@link Advertiser} for subscribers, the {@link Pipeline} for publishers, and what lies between. */
public final class Router {
    private final long self;
    private final int treeDegree;
    private final Clock clock;
    private final Overlay overlay;
    private final RouteCache routes;
    private final Advertiser advertiser;
    private final InboundStreams inbound;
    private final Pipeline pipeline;
    private final PublishFlush flush;

    public Router(
            Frames frames,
            Peers peers,
            LeaseGate lease,
            Slices slices,
            Storage storage,
            Clock clock,
            RandomGenerator random,
            Stats stats,
            RoutingOptions options,
            LocalDelivery localDelivery,
            Pipeline.Retainer retainer,
            PublishSampler.Observer observer) {
        self = peers.self();
        treeDegree = options.treeDegree();
        this.clock = clock;
        overlay = new Overlay(peers, slices, random, this::onNotice);
        Witness witness = new Witness(peers, overlay);
        routes = new RouteCache(overlay, new Lookups(peers, overlay, witness), peers, stats, options.cacheBytes());
        advertiser = new Advertiser(overlay, witness, peers, clock, options.lingerMillis());
        inbound = new InboundStreams(frames, peers, lease, storage, localDelivery, options.windowBytes());
        Tree tree = new Tree(frames, peers, stats, options.treeDegree(), inbound::arrived);
        pipeline = new Pipeline(
                peers,
                lease,
                storage,
                stats,
                routes,
                new PublishSender(frames, peers, storage, stats, localDelivery, tree),
                retainer,
                new PublishSampler(clock, observer));
        flush = new PublishFlush(peers, lease, pipeline);
    }

    public Advertiser advertiser() {
        return advertiser;
    }

    public int treeDegree() {
        return treeDegree;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public PublishFlush flush() {
        return flush;
    }

    /** How many keys this broker has in the Skip Graph. */
    public int keyCount() {
        return overlay.keyCount();
    }

    /** How many links those keys hold to other brokers. */
    public long remoteLinkCount() {
        return overlay.remoteLinkCount();
    }

    /** Looks a topic up afresh, and publishes nothing. A new view cancels the answer. */
    public void trace(String topic, View view, Consumer<RouteTrace> done) {
        overlay.query(
                RouteTrace.ranges(topic),
                RouteTrace.MAX_KEY_BYTES,
                found -> done.accept(RouteTrace.of(topic, found, view, self, treeDegree)));
    }

    public void installed(View view) {
        pipeline.installed();
        routes.installed();
        overlay.installed(view);
        advertiser.installed();
    }

    public void activated() {
        overlay.activated();
        advertiser.activated();
    }

    public void tick() {
        long now = clock.millis();
        advertiser.tick();
        routes.tick(now);
        pipeline.tick(now);
    }

    /** Does what the turn's events have made possible. False if there was nothing to do. */
    public boolean advance() {
        boolean moved = pipeline.advance();
        moved |= routes.flush();
        moved |= advertiser.flush();
        moved |= flush.flush();
        return moved;
    }

    public void endTurn() {
        overlay.endTurn();
        inbound.endTurn();
    }

    /** Takes no more messages from other brokers, and calls back once they all know which it took. */
    public void closeInbound(Runnable closed) {
        inbound.close(closed);
    }

    /** Fails every open publish, and each one that follows. */
    public void stop() {
        pipeline.stop();
    }

    private void onNotice(byte[] payload) {
        routes.onNotice(payload);
    }
}
