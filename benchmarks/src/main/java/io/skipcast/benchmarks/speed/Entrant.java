package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Wait;
import io.skipcast.benchmarks.speed.Standings.Runner;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Target;
import io.skipcast.server.bench.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A deployment that shares a core with others, and keeps off it between its turns. */
final class Entrant implements AutoCloseable {
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final double QUIET_SHARE = 0.25;
    private static final int MAX_GLANCES = 30;

    /** What to start. */
    record Kind(Product product, int size, boolean storing) {
        static Kind of(Contest contest, Product product) {
            return new Kind(product, contest.sizeOf(product), contest.isPersistent() || !product.storesOnlyIfAsked());
        }

        /** Hundreds of Raft groups are busy even at rest, and freezing them would start elections. */
        boolean needsTheCore() {
            return size > 1 && (product == Product.JETSTREAM || product == Product.RABBITMQ);
        }
    }

    /** Something to do while the deployment runs. */
    interface Turn<T> {
        T take() throws IOException;
    }

    final Deployment deployment;
    final Runner runner;
    private final @Nullable TlsPort tls;
    private boolean frozen;

    /** Only a lone Skipcast broker can have TLS. */
    Entrant(Lab lab, Kind kind, boolean withTls) throws IOException {
        tls = withTls ? TlsPort.create(lab) : null;
        deployment = tls != null ? tls.startBroker(lab) : kind.product.start(lab, kind.size, kind.storing);
        runner = new Runner(kind.product, deployment.name(), kind.product.storage(lab, kind.size));
    }

    /** Connects and subscribes. The flags may include {@code -5} and {@code --tls}. */
    Load open(String flags) throws IOException {
        List<String> words = new ArrayList<>(List.of(flags.split(" ")));
        Target target = tls != null && words.remove("--tls")
                ? tls.target(deployment)
                : words.remove("-5") ? deployment.target("-5") : deployment.target();
        return inTurn(() -> deployment.open(target, "-D 30 " + String.join(" ", words)));
    }

    /** A lone peer is frozen afterwards. A cluster would take that for a failure, and so would Skipcast's watchdogs. */
    <T> T inTurn(Turn<T> turn) throws IOException {
        if (frozen) {
            signal("CONT");
        }
        T outcome = turn.take();
        awaitQuiet();
        frozen = runner.product() != Product.SKIPCAST && deployment.ports().size() == 1;
        if (frozen) {
            signal("STOP");
        }
        return outcome;
    }

    @Override
    public void close() {
        deployment.close();
    }

    /** What a turn leaves undone would otherwise fall into another's turn, or into its own next one. */
    private void awaitQuiet() {
        double share = 1;
        for (int glance = 0; glance < MAX_GLANCES && share > QUIET_SHARE; glance++) {
            double before = Usage.cpuSeconds(deployment.pids());
            Wait.hold(GLANCE);
            share = (Usage.cpuSeconds(deployment.pids()) - before) * 1e3 / GLANCE.toMillis();
        }
    }

    private void signal(String name) {
        deployment.processes().forEach(process -> process.signal(name));
    }
}
