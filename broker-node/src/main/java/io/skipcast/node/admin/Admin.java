package io.skipcast.node.admin;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.membership.Member;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.Router;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.SessionAdmin;
import io.skipcast.node.session.Sessions;

/** Assembles this package, and is the one way into it. */
public final class Admin {
    private final SessionAdmin sessions;
    private final SessionSearch search;
    private final RetainedAdmin retained;

    public Admin(Member self, Peers peers, LeaseGate lease, Sessions sessions, RetainedStore store, Router router) {
        Requests requests = new Requests(peers, lease);
        this.sessions = sessions.admin();
        search = new SessionSearch(self.name(), peers, requests, sessions.admin());
        retained = new RetainedAdmin(requests, store, router.pipeline());
    }

    public SessionAdmin sessions() {
        return sessions;
    }

    public SessionSearch search() {
        return search;
    }

    public RetainedAdmin retained() {
        return retained;
    }
}
