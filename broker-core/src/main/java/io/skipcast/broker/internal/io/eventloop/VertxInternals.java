package io.skipcast.broker.internal.io.eventloop;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.WebSocket;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.http.WebSocketInternal;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** All that the broker takes from Vert.x's internal API, so that an upgrade has one file to mend. */
public final class VertxInternals {
    private VertxInternals() {}

    /** The place of Vert.x's own handler in the socket's Netty pipeline. */
    public static ChannelHandlerContext pipelineEnd(NetSocket socket) {
        return ((NetSocketInternal) socket).channelHandlerContext();
    }

    public static ChannelHandlerContext pipelineEnd(WebSocket socket) {
        return ((WebSocketInternal) socket).channelHandlerContext();
    }

    public static ChannelHandlerContext pipelineEnd(HttpConnection connection) {
        return ((ConnectionBase) connection).channelHandlerContext();
    }

    public static Channel channel(HttpConnection connection) {
        return ((ConnectionBase) connection).channel();
    }

    /**
     * Completes when the servers that have closed have also let go of their ports. The JDK keeps a closed channel's
     * socket until its selector runs again, which Netty does before it runs a task that the loop itself has scheduled.
     */
    public static Future<Void> portsReleased(Vertx vertx) {
        Promise<Void> released = Promise.promise();
        EventLoop acceptor = ((VertxInternal) vertx).acceptorEventLoopGroup().next();
        try {
            acceptor.execute(() -> acceptor.schedule(() -> {}, 0, TimeUnit.MILLISECONDS)
                    .addListener(ranOrCancelled -> released.complete()));
        } catch (RejectedExecutionException selectorIsGone) {
            released.complete();
        }
        return released.future();
    }

    static EventLoop eventLoop(Context context) {
        return ((ContextInternal) context).nettyEventLoop();
    }

    static Context newContext(Vertx vertx) {
        return ((VertxInternal) vertx).createEventLoopContext();
    }

    static List<Context> otherContexts(Context context, int limit) {
        VertxInternal vertx = (VertxInternal) context.owner();
        List<Context> others = new ArrayList<>();
        for (EventExecutor thread : vertx.nettyEventLoopGroup()) {
            if (others.size() < limit && thread != eventLoop(context)) {
                others.add(
                        vertx.contextBuilder().withEventLoop((EventLoop) thread).build());
            }
        }
        return others;
    }
}
