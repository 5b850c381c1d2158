package io.skipcast.node.admin;

import io.skipcast.node.admin.SessionQuery.Rank;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.SessionAdmin;
import io.skipcast.node.session.SessionDetail;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Finds sessions by asking every broker. Each goes through its own in slices, and keeps no more than a page of them. */
public final class SessionSearch {
    private static final long PAGE_BYTES = 1 << 20;
    private static final long LISTED_FILTER_BYTES = 600;
    private static final long SHOWN_FILTER_BYTES = 1 << 20;

    /**
     * Some of the sessions that match.
     *
     * @param matched how many there are on all pages together
     * @param next where the following page starts, or empty on the last
     */
    public record Page(List<SessionDetail> sessions, long matched, Optional<Rank> next) {}

    @Tag(61)
    record Search(SessionQuery query) implements Peers.Request<Found> {}

    /** {@code endsAt} is set if the broker has more. A session keeps the rank that it had in the scan. */
    record Found(Map<Rank, SessionDetail> sessions, long matched, Optional<Rank> endsAt) {}

    @Tag(62)
    record Show(String clientId) implements Peers.Request<Shown> {}

    record Shown(Optional<SessionDetail> session) {}

    private final String brokerName;
    private final Requests requests;
    private final SessionAdmin sessions;

    SessionSearch(String brokerName, Peers peers, Requests requests, SessionAdmin sessions) {
        this.brokerName = brokerName;
        this.requests = requests;
        this.sessions = sessions;
        peers.answer(Search.class, Lane.PAYLOAD, Found.class, (from, search, reply) -> searchHere(search.query, reply));
        peers.answer(
                Show.class,
                Lane.PAYLOAD,
                Shown.class,
                (from, show, reply) ->
                        reply.accept(new Shown(sessions.describe(show.clientId, brokerName, SHOWN_FILTER_BYTES))));
    }

    public void list(SessionQuery query, Consumer<Page> done) {
        requests.askAll(
                new Search(query), (Map<Long, Found> found) -> done.accept(join(found.values(), query.limit())));
    }

    public void find(String clientId, Consumer<Optional<SessionDetail>> done) {
        requests.askAll(
                new Show(clientId),
                (Map<Long, Shown> shown) -> done.accept(shown.values().stream()
                        .flatMap(each -> each.session.stream())
                        .max(Comparator.comparing(session -> session.client().connected()))));
    }

    private void searchHere(SessionQuery query, Consumer<Found> reply) {
        NavigableSet<Rank> first = new TreeSet<>();
        long[] matched = {0};
        sessions.scan(
                client -> {
                    if (query.matches(client)) {
                        matched[0]++;
                        keep(first, Rank.of(client), query);
                    }
                },
                () -> reply.accept(describe(first, matched[0], query.limit())));
    }

    /** Keeps one more than a page, which shows that another page follows. */
    private static void keep(NavigableSet<Rank> first, Rank rank, SessionQuery query) {
        if (query.after().isEmpty() || rank.compareTo(query.after().get()) > 0) {
            first.add(rank);
            if (first.size() > query.limit() + 1) {
                first.pollLast();
            }
        }
    }

    private Found describe(NavigableSet<Rank> ranks, long matched, int limit) {
        Map<Rank, SessionDetail> page = new LinkedHashMap<>();
        Rank last = null;
        long room = PAGE_BYTES;
        while (!ranks.isEmpty() && page.size() < limit && room > 0) {
            last = Objects.requireNonNull(ranks.pollFirst());
            Optional<SessionDetail> session = sessions.describe(last.clientId(), brokerName, LISTED_FILTER_BYTES);
            if (session.isPresent()) {
                page.put(last, session.get());
                room -= session.get().weight();
            }
        }
        return new Found(page, matched, ranks.isEmpty() ? Optional.empty() : Optional.ofNullable(last));
    }

    /** What lies beyond the end of any broker's page is left for the next. */
    private static Page join(Collection<Found> answers, int limit) {
        NavigableMap<Rank, SessionDetail> all = new TreeMap<>();
        answers.forEach(found -> all.putAll(found.sessions));
        Optional<Rank> next =
                answers.stream().flatMap(found -> found.endsAt.stream()).min(Comparator.naturalOrder());
        next.ifPresent(end -> all.tailMap(end, false).clear());
        while (all.size() > limit) {
            all.pollLastEntry();
            next = Optional.of(all.lastKey());
        }
        return new Page(
                List.copyOf(all.values()),
                answers.stream().mapToLong(Found::matched).sum(),
                next);
    }
}
