package io.skipcast.node.admin;

import io.skipcast.node.membership.Cluster;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.Router;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.SessionAdmin;
import io.skipcast.node.session.Sessions;
import io.skipcast.node.storage.Storage;

/** Assembles this package, and is the one way into it. */
public final class Admin {
    private final Member self;
    private final Peers peers;
    private final Clock clock;
    private final Cluster cluster;
    private final Storage storage;
    private final Sessions sessions;
    private final RetainedStore store;
    private final Requests requests;
    private final SessionSearch search;
    private final RetainedAdmin retained;
    private final EventLog events;
    private final BrokerReports reports;
    private final Follower follower;
    private long restoredGroups;

    public Admin(
            Member self,
            Peers peers,
            LeaseGate lease,
            Clock clock,
            Cluster cluster,
            Storage storage,
            Sessions sessions,
            RetainedStore store,
            Router router,
            AdminListener listener) {
        this.self = self;
        this.peers = peers;
        this.clock = clock;
        this.cluster = cluster;
        this.storage = storage;
        this.sessions = sessions;
        this.store = store;
        requests = new Requests(peers, lease, clock);
        events = listener.events();
        reports = new BrokerReports(self.name(), listener.version(), peers, clock, requests, cluster, storage, events);
        follower = new Follower(self.name(), peers, requests, listener);
        search = new SessionSearch(self.name(), peers, requests, sessions.admin());
        retained = new RetainedAdmin(requests, store, router.pipeline());
    }

    public SessionAdmin sessions() {
        return sessions.admin();
    }

    public SessionSearch search() {
        return search;
    }

    public RetainedAdmin retained() {
        return retained;
    }

    public Follower follower() {
        return follower;
    }

    public BrokerReports reports() {
        return reports;
    }

    /** See {@link Cluster#declareGone}. */
    public boolean declareGone(String name) {
        boolean wasMissing = cluster.declareGone(name);
        if (wasMissing) {
            events.add(ClusterEvent.Kind.DECLARED_GONE, name, "", clock.epochMillis());
        }
        return wasMissing;
    }

    public void installed(View view) {
        events.installed(view, self, cluster::leftForItsDisk, clock.epochMillis());
    }

    public void evicted(String reason) {
        events.add(ClusterEvent.Kind.EVICTED, self.name(), reason, clock.epochMillis());
    }

    public void tick() {
        requests.tick();
        Member leader = cluster.election().leader();
        if (leader != null) {
            events.ledBy(leader.name(), clock.epochMillis());
        }
    }

    public Backup newBackup() {
        return new Backup(peers, clock, storage, requests, reports, sessions.export(), store.copies());
    }

    public Restore newRestore() {
        return new Restore(peers, cluster, requests, store.copies(), () -> ++restoredGroups);
    }
}
