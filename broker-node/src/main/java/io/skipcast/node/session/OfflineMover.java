package io.skipcast.node.session;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewScope;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Brings an offline session to this broker by the steps of a CONNECT, with no client at the end of them. */
final class OfflineMover {
    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Stats stats;
    private final ConnectHandler connects;
    private final ConnectHandler.Steps steps;

    OfflineMover(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Stats stats,
            ConnectHandler connects,
            ConnectHandler.Steps steps) {
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.stats = stats;
        this.connects = connects;
        this.steps = steps;
    }

    /** Gives up if the client has connected since the session was at this version, or if the view changes. */
    void bringHere(String clientId, SessionVersion version, long owner, Runnable ended) {
        if (!connects.reserve(clientId)) {
            ended.run();
            return;
        }
        ViewScope view = peers.view();
        peers.untilDone(finished -> {
            Runnable end = () -> {
                finished.run();
                connects.free(clientId);
                ended.run();
            };
            if (view.ended()) {
                steps.handover().abandon(clientId);
                end.run();
            } else {
                steps.lock().acquire(clientId, holdings -> {
                    if (isUntouched(holdings, version, owner)) {
                        fetch(clientId, version, owner, end);
                    } else {
                        end.run();
                    }
                });
            }
        });
    }

    /** A delayed will stays with its session, since a move would cancel it as a returning client does. */
    private static boolean isUntouched(Map<Long, ClientIdLock.Holding> holdings, SessionVersion version, long owner) {
        return holdings.containsKey(owner)
                && holdings.entrySet().stream()
                        .allMatch(each -> !each.getValue().delayedWill()
                                && each.getValue()
                                        .session()
                                        .equals(each.getKey() == owner ? Optional.of(version) : Optional.empty()));
    }

    private void fetch(String clientId, SessionVersion version, long owner, Runnable end) {
        steps.handover()
                .fetch(
                        clientId,
                        version,
                        owner,
                        version.epoch() + 1,
                        fetched -> fetched.ifPresentOrElse(session -> secure(session, owner, end), end));
    }

    private void secure(Session session, long owner, Runnable end) {
        steps.duplicates().suspect(session);
        Runnable retire = peers.inThisView(() -> steps.retirer()
                .retireElsewhere(
                        List.of(owner),
                        new SessionRetirer.Retire(session.clientId, false, Optional.of(session.version())),
                        remnants -> {
                            steps.duplicates().clear(session);
                            stats.add(Count.SESSIONS_SPREAD, 1);
                            end.run();
                        }));
        storage.whenStored(() -> lease.then(retire));
    }
}
