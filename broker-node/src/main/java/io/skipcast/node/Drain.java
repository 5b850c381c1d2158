package io.skipcast.node;

import io.skipcast.node.coordinator.Coordinator;
import io.skipcast.node.membership.Cluster;
import io.skipcast.node.routing.Router;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.Sessions;
import io.skipcast.node.storage.Storage;

/**
 * Takes a node out of its cluster with nothing lost. It moves or dismisses the clients at a set pace, waits until all that it
 * has published is acknowledged and all that it holds is stored, and leaves. The standbys of its shards then become their owners,
 * just as they would after a crash.
 */
final class Drain {
    private enum Step {
        DISMISSING,
        SETTLING,
        STORING,
        LEAVING,
        DONE
    }

    private final Peers peers;
    private final Clock clock;
    private final Storage storage;
    private final Cluster cluster;
    private final Router router;
    private final Sessions sessions;
    private final Coordinator coordinator;
    private final int clientsPerSecond;
    private final long startedAtMillis;
    private final Runnable done;
    private Step step = Step.DISMISSING;
    private long dismissed;

    Drain(
            Peers peers,
            Clock clock,
            Storage storage,
            Cluster cluster,
            Router router,
            Sessions sessions,
            Coordinator coordinator,
            int clientsPerSecond,
            Runnable done) {
        this.peers = peers;
        this.clock = clock;
        this.storage = storage;
        this.cluster = cluster;
        this.router = router;
        this.sessions = sessions;
        this.coordinator = coordinator;
        this.clientsPerSecond = clientsPerSecond;
        this.startedAtMillis = clock.millis();
        this.done = done;
        cluster.startDraining();
    }

    void advance() {
        if (step == Step.DISMISSING) {
            dismiss();
        }
        if (cluster.unavailable()) {
            storeAndLeave();
        }
        if (step == Step.LEAVING && cluster.released()) {
            step = Step.DONE;
            done.run();
        }
    }

    private void dismiss() {
        // A lone broker's clients have nowhere to go, so there is nobody to spare a stampede.
        long allowed = peers.members().size() > 1
                ? 1 + clientsPerSecond * (clock.millis() - startedAtMillis) / 1_000
                : Integer.MAX_VALUE + dismissed;
        sessions.evacuate((int) Math.min(Integer.MAX_VALUE, allowed - dismissed), coordinator::refuge);
        dismissed = allowed;
        if (sessions.deserted()) {
            step = Step.SETTLING;
            storage.handOff(() -> afterPublished(() -> router.closeInbound(() -> afterPublished(this::storeAndLeave))));
        }
    }

    private void afterPublished(Runnable next) {
        router.pipeline().afterPublished(sequence -> next.run());
    }

    private void storeAndLeave() {
        if (step.compareTo(Step.STORING) >= 0) {
            return;
        }
        step = Step.STORING;
        Runnable leave = () -> {
            cluster.leave();
            step = Step.LEAVING;
        };
        // A broker that is cut off cannot wait for its standbys, but its own disk will have everything at the next
        // start.
        storage.checkpoint(leave);
    }
}
