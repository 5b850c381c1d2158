package io.skipcast.broker.internal.node;

import io.skipcast.broker.internal.cluster.Cluster;
import io.skipcast.broker.internal.cluster.Parts;
import io.skipcast.broker.internal.routing.Pipeline;
import io.skipcast.broker.internal.session.Dismissal;
import io.skipcast.broker.internal.session.Sessions;

/**
 * Takes a node out of its cluster with nothing lost. It dismisses the clients at a set pace, waits until all that it
 * has published is acknowledged and all that it holds is stored, and leaves. The others then adopt its state just as
 * they would after a crash.
 */
final class Drain {
    private enum Step {
        DISMISSING,
        SETTLING,
        LEAVING,
        DONE
    }

    private final Parts parts;
    private final Cluster cluster;
    private final Pipeline pipeline;
    private final Sessions sessions;
    private final int clientsPerSecond;
    private final long startedAtMillis;
    private final Runnable done;
    private Step step = Step.DISMISSING;
    private long dismissed;

    Drain(Parts parts, Cluster cluster, Pipeline pipeline, Sessions sessions, int clientsPerSecond, Runnable done) {
        this.parts = parts;
        this.cluster = cluster;
        this.pipeline = pipeline;
        this.sessions = sessions;
        this.clientsPerSecond = clientsPerSecond;
        this.startedAtMillis = parts.clock().millis();
        this.done = done;
        cluster.startDraining();
    }

    void advance() {
        if (step == Step.DISMISSING) {
            dismiss();
        }
        if (step == Step.LEAVING && cluster.released()) {
            step = Step.DONE;
            done.run();
        }
    }

    private void dismiss() {
        // A lone broker's clients have nowhere to go, so there is nobody to spare a stampede.
        long allowed = parts.peers().members().size() > 1
                ? 1 + clientsPerSecond * (parts.clock().millis() - startedAtMillis) / 1_000
                : Integer.MAX_VALUE + dismissed;
        sessions.dismiss((int) Math.min(Integer.MAX_VALUE, allowed - dismissed), Dismissal.SHUTTING_DOWN);
        dismissed = allowed;
        if (cluster.unavailable()) {
            storeAndLeave();
        } else if (sessions.deserted()) {
            step = Step.SETTLING;
            pipeline.afterPublished(sequence -> storeAndLeave());
        }
    }

    private void storeAndLeave() {
        step = Step.SETTLING;
        sessions.checkpoint();
        parts.ledger().journal().sync(stored -> {
            cluster.leave();
            step = Step.LEAVING;
        });
    }
}
