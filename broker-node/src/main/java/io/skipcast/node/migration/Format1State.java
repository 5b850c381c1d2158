package io.skipcast.node.migration;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.membership.MemberRef;
import io.skipcast.node.membership.StoredView;
import io.skipcast.node.membership.ViewRecord;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a data directory of format 1 held. Each entry of its journal is a tag and then a record, whose components follow
 * one another with no lengths. The entry under the key 0 has no tag, and holds the last view.
 */
final class Format1State {
    record Retained(InternalMessage message, long storedAtMillis) {}

    /** A message, and the places that it has in sessions' queues. */
    record Queued(InternalMessage message, List<Place> places) {}

    record Place(long session, long position, DeliveryOptions options) {}

    /** Every position up to {@code sentUpTo} that neither list names is done with. */
    record Checkpoint(long sentUpTo, Set<Long> unacknowledged, Set<Long> released) {
        static final Checkpoint START = new Checkpoint(0, Set.of(), Set.of());

        boolean holds(long position) {
            return position > sentUpTo || unacknowledged.contains(position) || released.contains(position);
        }
    }

    final List<Retained> retained = new ArrayList<>();
    final Map<Long, Entries.SessionEntry> sessions = new LinkedHashMap<>();
    final List<Map.Entry<Long, SubscribeOptions>> subscriptions = new ArrayList<>();
    final List<Queued> queued = new ArrayList<>();
    final Map<Long, Checkpoint> checkpoints = new HashMap<>();
    final List<Entries.ReceivedEntry> received = new ArrayList<>();
    final List<Entries.WillEntry> wills = new ArrayList<>();
    Optional<StoredView> view = Optional.empty();

    /** The brokers whose state the cluster had taken over whole. Their directories are out of date. */
    List<Long> adopted = List.of();

    private final Map<Long, Map<Long, Long>> seen = new HashMap<>();
    private final Set<Long> followed = new HashSet<>();
    private Map<Long, Long> ownSeen = Map.of();

    /** Empties the map as it goes, so that no message is in memory twice. */
    Format1State(NavigableMap<Long, byte[]> journal) {
        while (!journal.isEmpty()) {
            Map.Entry<Long, byte[]> entry = journal.pollFirstEntry();
            WireReader in = new WireReader(entry.getValue());
            if (entry.getKey() == 0) {
                readView(in);
            } else {
                read(entry.getKey(), in);
            }
            in.expectEnd();
        }
    }

    /** How far every session had got through each origin's messages. */
    Map<Long, Long> seenByAll() {
        List<Map<Long, Long>> groups =
                followed.stream().map(key -> seen.getOrDefault(key, ownSeen)).toList();
        Map<Long, Long> least = new TreeMap<>(groups.isEmpty() ? ownSeen : groups.get(0));
        groups.forEach(
                group -> least.replaceAll((origin, sequence) -> Math.min(sequence, group.getOrDefault(origin, 0L))));
        return least;
    }

    private void readView(WireReader in) {
        long clusterId = in.readVarLong();
        Supplier<MemberRef> member = () -> new MemberRef(in.readVarLong(), in.readString());
        ViewRecord last =
                new ViewRecord(in.readVarLong(), in.readVarLong(), flag(in), list(in, member), list(in, member));
        list(in, in::readVarLong); // The members that had never served.
        adopted = list(in, in::readVarLong);
        List<Long> writers = list(in, in::readVarLong);
        view = Optional.of(new StoredView(clusterId, last, writers.get(writers.size() - 1)));
    }

    private void read(long key, WireReader in) {
        int tag = in.readBelow(Integer.MAX_VALUE);
        switch (tag) {
            case 1 -> retained.add(new Retained(InternalMessage.readFrom(in), in.readVarLong()));
            case 2 -> {
                sessions.put(
                        key,
                        new Entries.SessionEntry(
                                in.readString(),
                                in.readString(),
                                Backlog.State.CURRENT,
                                in.readVarLong(),
                                0,
                                in.readVarLong(),
                                in.readVarLong(),
                                false));
                followed.add(in.readVarLong());
            }
            case 3 ->
                subscriptions.add(Map.entry(
                        in.readVarLong(),
                        new SubscribeOptions(
                                new Filter(in.readString(), in.readString()),
                                number(in),
                                flag(in),
                                flag(in),
                                SubscribeOptions.SendRetained.values()[in.readBelow(3)],
                                number(in),
                                "")));
            case 4 ->
                queued.add(new Queued(
                        InternalMessage.readFrom(in),
                        list(
                                in,
                                () -> new Place(
                                        in.readVarLong(),
                                        in.readVarLong(),
                                        new DeliveryOptions(number(in), flag(in), list(in, () -> number(in)), "")))));
            case 5 ->
                checkpoints.put(
                        in.readVarLong(),
                        new Checkpoint(
                                in.readVarLong(),
                                Set.copyOf(list(in, in::readVarLong)),
                                Set.copyOf(list(in, in::readVarLong))));
            case 6 ->
                received.add(new Entries.ReceivedEntry(
                        in.readVarLong(),
                        new Entries.Received(
                                number(in),
                                flag(in) ? Optional.of(InternalMessage.readFrom(in)) : Optional.empty(),
                                list(in, () -> new MessageId(in.readVarLong(), in.readVarLong())),
                                false)));
            case 7 ->
                wills.add(new Entries.WillEntry(
                        in.readString(),
                        in.readString(),
                        new Will(InternalMessage.readFrom(in), in.readVarLong(), in.readVarLong())));
            case 8 -> {
                boolean own = flag(in);
                Map<Long, Long> sequences = list(in, () -> Map.entry(in.readVarLong(), in.readVarLong())).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
                seen.put(key, sequences);
                ownSeen = own ? sequences : ownSeen;
            }
            default -> throw new MalformedException("an entry has the unknown tag " + tag);
        }
    }

    private static boolean flag(WireReader in) {
        return in.readBelow(2) == 1;
    }

    private static int number(WireReader in) {
        return (int) in.readVarLong();
    }

    private static <T> List<T> list(WireReader in, Supplier<T> item) {
        return Stream.generate(item).limit(in.readCount()).collect(Collectors.toCollection(ArrayList::new));
    }
}
