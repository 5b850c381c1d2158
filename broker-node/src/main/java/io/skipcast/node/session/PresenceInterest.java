package io.skipcast.node.session;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.PresenceFormat;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Knows whether any broker has a subscriber to presence events. Until one has, no broker says a word about it. */
final class PresenceInterest {
    @Tag(47)
    record Listening(boolean listening) implements Peers.Request<Peers.Done> {}

    private final Peers peers;
    private final Set<Long> listeningPeers = new HashSet<>();
    private final List<Runnable> awaitingAnnouncement = new ArrayList<>();
    private int subscriptions;
    private int openAnnouncements;
    private boolean everListened;

    PresenceInterest(Peers peers) {
        this.peers = peers;
        peers.answer(Listening.class, Lane.CONTROL, Peers.Done.class, (from, news, reply) -> {
            if (news.listening) {
                listeningPeers.add(from);
            } else {
                listeningPeers.remove(from);
            }
            reply.accept(Peers.DONE);
        });
    }

    boolean any() {
        return subscriptions > 0 || !listeningPeers.isEmpty();
    }

    /** Counts a subscription in, with 1, or out, with -1. */
    void count(Filter filter, int change) {
        if (PresenceFormat.isAskedFor(filter.pattern())) {
            boolean listened = subscriptions > 0;
            subscriptions += change;
            if (listened != (subscriptions > 0)) {
                announce();
            }
        }
    }

    /** Waits, if the filter asks for presence, until every broker knows that this one listens. */
    void whenKnown(Filter filter, Runnable action) {
        if (openAnnouncements > 0 && PresenceFormat.isAskedFor(filter.pattern())) {
            awaitingAnnouncement.add(action);
        } else {
            action.run();
        }
    }

    /** Tells a new view's members, before they let a client in. */
    void enterView(Runnable done) {
        listeningPeers.retainAll(peers.members());
        if (everListened) {
            tellOthers(done);
        } else {
            done.run();
        }
    }

    private void announce() {
        everListened = true;
        openAnnouncements++;
        peers.untilDone(finished -> tellOthers(() -> {
            finished.run();
            if (--openAnnouncements == 0) {
                List<Runnable> due = List.copyOf(awaitingAnnouncement);
                awaitingAnnouncement.clear();
                due.forEach(Runnable::run);
            }
        }));
    }

    private void tellOthers(Runnable done) {
        peers.askEach(peers.others(), new Listening(subscriptions > 0), (Map<Long, Peers.Done> answers) -> done.run());
    }
}
