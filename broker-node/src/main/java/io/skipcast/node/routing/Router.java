package io.skipcast.node.routing;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.membership.View;
import io.skipcast.node.rpc.Clock;
import java.util.function.Consumer;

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
    private final PublishFlush barrier;

    public Router(
            Parts parts,
            RoutingOptions options,
            LocalDelivery recipient,
            Pipeline.Retainer retainer,
            PublishSampler.Observer observer) {
        self = parts.peers().self();
        treeDegree = options.treeDegree();
        clock = parts.clock();
        overlay = new Overlay(parts.peers(), parts.random(), this::onNotice);
        routes = new RouteCache(overlay, parts.peers(), parts.stats(), options.cacheBytes());
        advertiser = new Advertiser(overlay, parts.peers(), clock, options.lingerMillis());
        inbound = new InboundStreams(parts, recipient, options.windowBytes());
        Tree tree = new Tree(parts, options.treeDegree(), inbound::arrived);
        pipeline = new Pipeline(
                parts,
                routes,
                new PublishSender(parts, recipient, tree),
                retainer,
                new PublishSampler(clock, observer));
        barrier = new PublishFlush(parts, pipeline);
    }

    public Advertiser advertiser() {
        return advertiser;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public PublishFlush barrier() {
        return barrier;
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
        barrier.installed();
        inbound.installed();
        pipeline.installed();
        routes.installed();
        overlay.installed(view);
        advertiser.installed();
    }

    public void activated() {
        overlay.activated();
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
        moved |= barrier.flush();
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
