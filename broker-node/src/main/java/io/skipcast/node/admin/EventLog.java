package io.skipcast.node.admin;

import io.skipcast.node.admin.ClusterEvent.Kind;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * The latest changes of members and leader that one broker has seen. It is kept in memory, and passes from each of the
 * broker's incarnations to the next. The node's thread writes it, and any thread may read it.
 */
public final class EventLog {
    /** So many events are kept, and as many older ones about brokers that are still lost. */
    public static final int LENGTH = 50;

    private volatile List<ClusterEvent> events = List.of();
    private List<Member> members = List.of();
    private long view;
    private String leader = "";

    /** One history, oldest first, from those of several brokers. Where they tell of the same event, the first is kept. */
    public static List<ClusterEvent> merge(Stream<ClusterEvent> accounts) {
        List<ClusterEvent> history = new ArrayList<>();
        Map<String, Kind> lastOfBroker = new HashMap<>();
        String leader = "";
        for (ClusterEvent event : accounts.sorted(
                        Comparator.comparingLong(ClusterEvent::view).thenComparing(ClusterEvent::kind))
                .toList()) {
            // A member that has skipped a view sees the same change under a later number.
            boolean news = event.kind() == Kind.ELECTED
                    ? !event.broker().equals(leader)
                    : lastOfBroker.put(event.broker(), event.kind()) != event.kind();
            if (event.kind() == Kind.ELECTED) {
                leader = event.broker();
            } else if (event.kind() != Kind.JOINED && event.broker().equals(leader)) {
                leader = "";
            }
            if (news) {
                history.add(event);
            }
        }
        List<ClusterEvent> latest = last(history);
        return Stream.concat(last(stillLost(history)).stream().filter(loss -> !latest.contains(loss)), latest.stream())
                .toList();
    }

    /** The losses in a history after which nothing more was heard of their broker. */
    public static List<ClusterEvent> stillLost(List<ClusterEvent> history) {
        Map<String, ClusterEvent> lost = new LinkedHashMap<>();
        for (ClusterEvent event : history) {
            lost.remove(event.broker());
            if (event.kind() == Kind.LOST) {
                lost.put(event.broker(), event);
            }
        }
        return List.copyOf(lost.values());
    }

    /** Oldest first. */
    public List<ClusterEvent> events() {
        return events;
    }

    void installed(View next, Member self, LongPredicate leftForItsDisk, long atMillis) {
        view = next.number();
        leader = "";
        // A newcomer cannot tell who else is new, nor why those of an earlier run have gone.
        if (!members.contains(self)) {
            add(Kind.JOINED, self.name(), "", atMillis);
        } else {
            members.stream().filter(member -> !next.members().contains(member)).forEach(gone -> {
                if (leftForItsDisk.test(gone.id())) {
                    add(Kind.LOST, gone.name(), "its disk is full, fails or hangs", atMillis);
                } else {
                    add(next.drained().contains(gone.id()) ? Kind.LEFT : Kind.LOST, gone.name(), "", atMillis);
                }
            });
            next.members().stream()
                    .filter(member -> !members.contains(member))
                    .forEach(newcomer -> add(Kind.JOINED, newcomer.name(), "", atMillis));
        }
        members = next.members();
    }

    void ledBy(String name, long atMillis) {
        if (!name.equals(leader)) {
            leader = name;
            add(Kind.ELECTED, name, "", atMillis);
        }
    }

    void add(Kind kind, String broker, String cause, long atMillis) {
        events =
                merge(Stream.concat(events.stream(), Stream.of(new ClusterEvent(view, atMillis, kind, broker, cause))));
    }

    private static List<ClusterEvent> last(List<ClusterEvent> all) {
        return all.subList(Math.max(0, all.size() - LENGTH), all.size());
    }
}
