package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The subscriptions to one filter on this broker. */
final class FilterSubscribers {
    /** Below this, handing a message to each connection is no slower than keeping an audience. */
    private static final int SMALLEST_AUDIENCE = 4;

    /** Those that need no decision for each message, as one audience, and the others. */
    record Split(@Nullable Audience audience, List<SessionSubscription> others) {}

    final Filter filter;
    final List<SessionSubscription> all = new ArrayList<>(1);
    int online;
    private int turn;
    private @Nullable Split split;

    /** Set if there is just one, as on a per-user topic. Those overflow the processor's cache, so references are slow. */
    @Nullable
    SessionSubscription sole;

    FilterSubscribers(Filter filter) {
        this.filter = filter;
    }

    void add(SessionSubscription subscription) {
        subscription.place = all.size();
        all.add(subscription);
        changed();
    }

    void remove(SessionSubscription subscription) {
        SessionSubscription last = all.remove(all.size() - 1);
        if (last != subscription) {
            last.place = subscription.place;
            all.set(last.place, last);
        }
        changed();
    }

    /** Keeps a session's subscription, if it has one here, out of the audience. */
    void singleOut(Session session) {
        SessionSubscription subscription = session.subscriptions.get(filter);
        if (subscription != null && !subscription.overlaps) {
            subscription.overlaps = true;
            changed();
        }
    }

    void changed() {
        split = null;
        sole = all.size() == 1 ? all.get(0) : null;
    }

    Split split(Audience.Factory audiences) {
        if (split == null) {
            split = all.size() < SMALLEST_AUDIENCE ? new Split(null, all) : prepare(audiences);
        }
        return split;
    }

    /** The group member whose turn it is: one that is online if there is any, else one that can queue the message. */
    @Nullable
    SessionSubscription nextMember() {
        SessionSubscription offline = null;
        for (int tries = all.size(); tries > 0; tries--) {
            turn = (turn + 1) % all.size();
            SessionSubscription member = all.get(turn);
            Session.Custody custody = member.session.custody;
            if (member.active && (custody == Session.Custody.HERE || custody == Session.Custody.LEAVING)) {
                if (member.session.client != null || online == 0) {
                    return member;
                }
                offline = member;
            }
        }
        return offline;
    }

    private Split prepare(Audience.Factory audiences) {
        List<Client> clients = new ArrayList<>(all.size());
        List<DeliveryOptions> grants = new ArrayList<>(all.size());
        List<SessionSubscription> others = new ArrayList<>();
        for (SessionSubscription subscription : all) {
            Client client = subscription.session.client;
            if (subscription.active
                    && client != null
                    && !subscription.session.stored()
                    && !subscription.noLocal
                    && !subscription.overlaps) {
                clients.add(client);
                grants.add(subscription.grant);
            } else {
                others.add(subscription);
            }
        }
        return new Split(
                clients.isEmpty()
                        ? null
                        : audiences.of(clients.toArray(Client[]::new), grants.toArray(DeliveryOptions[]::new)),
                others);
    }
}
