package io.skipcast.node.session;

import io.skipcast.node.backlog.BacklogCopies;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Cursor;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Finds the cluster's stored sessions for a backup, while they move between brokers. */
public final class SessionExport {
    private static final int PAGE_IDS = 5_000;
    private static final int PAGE_CHARS = 1 << 20;

    /**
     * Brokers list their sessions at different moments, so one that moves could be on no list. So first they all start to
     * note those that leave them, and then each lists those too.
     */
    @Tag(65)
    record NoteDepartures(long listing) implements Peers.Request<Peers.Done> {}

    @Tag(66)
    record ListIds(long listing, String after) implements Peers.Request<Ids> {}

    /** Client ids in order. Some may have no session any more. */
    public record Ids(List<String> clientIds, boolean more) {}

    @Tag(67)
    record Describe(String clientId) implements Peers.Request<Holdings> {}

    record Holdings(Optional<Held> session, Map<Cursor.Remnant, Entries.SessionEntry> remnants) {}

    record Held(SessionVersion version, SessionImage image, Cursor cursor) {}

    /** A session, and its place in each of its backlogs, oldest first. */
    public record Exported(SessionImage image, List<Cursor.Part> parts) {}

    private record Listing(long broker, long number) {}

    private final Peers peers;
    private final SessionTable table;
    private final Backlogs backlogs;
    private final SessionAdmin admin;
    private final ViewLocal<Map<Listing, List<String>>> departures;
    private long listings;

    SessionExport(Peers peers, SessionTable table, Backlogs backlogs, SessionAdmin admin) {
        this.peers = peers;
        this.table = table;
        this.backlogs = backlogs;
        this.admin = admin;
        departures = new ViewLocal<>(peers, HashMap::new);
        table.onStoredForgotten(clientId -> departures.get().values().forEach(departed -> departed.add(clientId)));
        peers.answer(NoteDepartures.class, Lane.CONTROL, Peers.Done.class, (from, note, reply) -> {
            departures.get().put(new Listing(from, note.listing), new ArrayList<>());
            reply.accept(Peers.DONE);
        });
        peers.answer(
                ListIds.class,
                Lane.PAYLOAD,
                Ids.class,
                (from, list, reply) -> listHere(new Listing(from, list.listing), list.after, reply));
        peers.answer(
                Describe.class,
                Lane.PAYLOAD,
                Holdings.class,
                (from, describe, reply) -> reply.accept(describeHere(describe.clientId)));
    }

    /** The next ids after one. Call it while the broker serves. A new view cancels the answer. */
    public void listIds(String after, Consumer<Ids> done) {
        long listing = ++listings;
        peers.askEach(
                peers.members(),
                new NoteDepartures(listing),
                noting -> peers.askEach(
                        peers.members(),
                        new ListIds(listing, after),
                        (Map<Long, Ids> pages) -> done.accept(join(pages.values()))));
    }

    /** Empty if the id has no stored session. */
    public void export(String clientId, Consumer<Optional<Exported>> done) {
        admin.claim(
                clientId,
                (holdings, release) ->
                        peers.askEach(holdings.keySet(), new Describe(clientId), (Map<Long, Holdings> answers) -> {
                            release.run();
                            done.accept(answers.values().stream()
                                    .flatMap(answer -> answer.session.stream())
                                    .max(Comparator.comparingLong(held -> held.version.epoch()))
                                    .map(held -> exported(held, answers.values())));
                        }));
    }

    private static Exported exported(Held held, Collection<Holdings> answers) {
        List<Cursor.Remnant> remnants = answers.stream()
                .flatMap(answer -> answer.remnants.entrySet().stream())
                .filter(remnant -> held.version.inherits(SessionVersion.of(remnant.getValue())))
                .map(Map.Entry::getKey)
                .toList();
        return new Exported(held.image, BacklogCopies.partsOf(held.cursor, remnants));
    }

    private Holdings describeHere(String clientId) {
        return new Holdings(
                Optional.ofNullable(table.find(clientId))
                        .filter(Session::stored)
                        .map(session -> new Held(
                                session.version(),
                                SessionImage.of(session.backlog()),
                                BacklogCopies.cursorOf(session.backlog()))),
                backlogs.copies().remnantsOf(clientId));
    }

    private void listHere(Listing listing, String after, Consumer<Ids> reply) {
        Map<Listing, List<String>> noted = departures.get();
        NavigableSet<String> first = new TreeSet<>();
        Consumer<String> keep = clientId -> {
            if (clientId.compareTo(after) > 0 && first.add(clientId) && first.size() > PAGE_IDS + 1) {
                first.pollLast();
            }
        };
        admin.scan(
                client -> {
                    if (client.persistent()) {
                        keep.accept(client.clientId());
                    }
                },
                () -> {
                    Objects.requireNonNull(noted.remove(listing)).forEach(keep);
                    List<String> page = new ArrayList<>();
                    for (int chars = 0; !first.isEmpty() && page.size() < PAGE_IDS && chars < PAGE_CHARS; ) {
                        page.add(Objects.requireNonNull(first.pollFirst()));
                        chars += page.get(page.size() - 1).length();
                    }
                    reply.accept(new Ids(page, !first.isEmpty()));
                });
    }

    /** What lies beyond the end of any broker's page is left for the next. */
    private static Ids join(Collection<Ids> pages) {
        Optional<String> end = pages.stream()
                .filter(Ids::more)
                .map(page -> page.clientIds.get(page.clientIds.size() - 1))
                .min(Comparator.naturalOrder());
        return new Ids(
                pages.stream()
                        .flatMap(page -> page.clientIds.stream())
                        .filter(clientId -> end.isEmpty() || clientId.compareTo(end.get()) <= 0)
                        .sorted()
                        .distinct()
                        .toList(),
                end.isPresent());
    }
}
