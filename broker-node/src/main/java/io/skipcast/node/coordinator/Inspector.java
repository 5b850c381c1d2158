package io.skipcast.node.coordinator;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Cluster;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.routing.RouteTrace;
import io.skipcast.node.routing.Router;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.Sessions;
import io.skipcast.node.session.TopicCounts;
import io.skipcast.node.session.TopicSubscriptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import io.skipcast.placement.DelayModel;
import io.skipcast.placement.Plan;
import io.skipcast.placement.TopicPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the brokers what operators want to see. It costs nothing while nobody looks, and never waits long for anyone. */
public final class Inspector {
    private static final long PATIENCE_MILLIS = 2_000;

    /** However many look, the brokers are asked for an overview no more often than this. */
    private static final long FRESH_MILLIS = 500;

    /** Asks about these topics; or if there are none, about each broker's own largest and busiest. */
    @Tag(42)
    record Survey(List<String> topics) implements Peers.Request<Findings> {}

    record Findings(BrokerLoad load, Map<String, Figures> topics) {}

    record Figures(int subscribers, long publishesPerHour, TopicSubscriptions subscriptions) {
        static final Figures NONE = new Figures(0, 0, TopicSubscriptions.NONE);
    }

    private record Wait(long untilMillis, Runnable giveUp) {}

    private final Member self;
    private final Peers peers;
    private final Clock clock;
    private final Stats stats;
    private final Cluster cluster;
    private final Router router;
    private final Sessions sessions;
    private final Coordinator coordinator;
    private final Traffic traffic;
    private final Deque<Wait> waits = new ArrayDeque<>();
    private final List<Consumer<Overview>> viewers = new ArrayList<>();
    private @Nullable Overview latest;
    private long latestAtMillis;

    public Inspector(
            Member self,
            Peers peers,
            Clock clock,
            Stats stats,
            Cluster cluster,
            Router router,
            Sessions sessions,
            Coordinator coordinator,
            Traffic traffic) {
        this.self = self;
        this.peers = peers;
        this.clock = clock;
        this.stats = stats;
        this.cluster = cluster;
        this.router = router;
        this.sessions = sessions;
        this.coordinator = coordinator;
        this.traffic = traffic;
        peers.answer(Survey.class, Lane.CONTROL, Findings.class, (from, survey, reply) -> reply.accept(find(survey)));
    }

    public void overview(Consumer<Overview> done) {
        if (latest != null && clock.millis() - latestAtMillis < FRESH_MILLIS) {
            done.accept(latest);
            return;
        }
        viewers.add(done);
        if (viewers.size() > 1) {
            return;
        }
        // The first round finds the topics that matter, and the second counts each of them on every broker.
        survey(peers.members(), List.of(), leads -> {
            Set<String> topics = new LinkedHashSet<>(largest(leads));
            topics.addAll(busiest(leads));
            coordinator.lookup().plan().topics().stream()
                    .limit(Overview.MAX_TOPICS)
                    .forEach(placement -> topics.add(placement.topic()));
            survey(List.copyOf(leads.keySet()), List.copyOf(topics), this::show);
        });
    }

    public void topic(String topic, Consumer<TopicDetail> done) {
        survey(peers.members(), List.of(topic), found -> {
            Consumer<Optional<RouteTrace>> traced = orInTime(
                    Optional::empty, route -> done.accept(new TopicDetail(view(topic, found), route.orElse(null))));
            View view = cluster.view();
            if (view != null) {
                router.trace(topic, view, route -> traced.accept(Optional.of(route)));
            }
        });
    }

    public void tick() {
        while (!waits.isEmpty() && waits.getFirst().untilMillis <= clock.millis()) {
            waits.removeFirst().giveUp.run();
        }
    }

    private Findings find(Survey survey) {
        TopicCounts topicCounts = sessions.relocation().topicCounts();
        Stream<String> topics = survey.topics.isEmpty()
                ? Stream.concat(
                        topicCounts.largest(Overview.MAX_TOPICS).stream().map(TopicCounts.TopicClients::topic),
                        traffic.busiest(Overview.MAX_TOPICS).stream())
                : survey.topics.stream();
        Map<String, Figures> figures = new LinkedHashMap<>();
        topics.forEach(topic -> {
            TopicCounts.TopicClients topicClients = topicCounts.find(topic);
            long perHour = Math.round(3_600 * traffic.publishesPerSecond(topic));
            Figures found = new Figures(
                    topicClients == null ? 0 : topicClients.subscribers(), perHour, sessions.subscriptionsTo(topic));
            if (!found.equals(Figures.NONE)) {
                figures.put(topic, found);
            }
        });
        BrokerLoad load = new BrokerLoad(
                self.name(),
                cluster.draining(self.id()),
                sessions.sessionCount(),
                topicCounts.subscribers(),
                topicCounts.pinned(),
                topicCounts.topics(),
                stats.get(Count.CLIENTS_MOVED),
                traffic.rates(),
                traffic.latency(),
                dropped());
        return new Findings(load, figures);
    }

    private Map<String, Long> dropped() {
        Map<String, Long> dropped = new TreeMap<>();
        Stream.of(Drop.values())
                .filter(reason -> stats.get(reason) > 0)
                .forEach(reason -> dropped.put(reason.name().toLowerCase(Locale.ROOT), stats.get(reason)));
        return dropped;
    }

    private void survey(List<Long> brokers, List<String> topics, Consumer<Map<Long, Findings>> done) {
        Map<Long, Findings> found = new TreeMap<>();
        Consumer<Map<Long, Findings>> finish = orInTime(() -> new TreeMap<>(found), done);
        Countdown left = new Countdown(() -> finish.accept(found));
        for (long broker : brokers.stream().filter(peers.members()::contains).toList()) {
            Runnable answered = left.add();
            peers.ask(broker, new Survey(topics), (Findings findings) -> {
                found.put(broker, findings);
                answered.run();
            });
        }
        left.start();
    }

    /** Passes on the first value that it is given, or the fallback if a frozen broker or a new view means none comes. */
    private <T> Consumer<T> orInTime(Supplier<T> fallback, Consumer<T> done) {
        Deque<Consumer<T>> unused = new ArrayDeque<>(List.of(done));
        Consumer<T> once = value -> Optional.ofNullable(unused.poll()).ifPresent(first -> first.accept(value));
        waits.add(new Wait(clock.millis() + PATIENCE_MILLIS, () -> once.accept(fallback.get())));
        return once;
    }

    private void show(Map<Long, Findings> found) {
        View view = cluster.view();
        List<Member> members = view == null ? List.of() : view.members();
        Member leader = cluster.election().leader();
        Overview overview = new Overview(
                leader == null ? null : leader.name(),
                cluster.election().graph(),
                model(),
                members.stream()
                        .flatMap(member -> Stream.ofNullable(found.get(member.id())))
                        .map(Findings::load)
                        .toList(),
                members.stream()
                        .filter(member -> !found.containsKey(member.id()))
                        .map(Member::name)
                        .toList(),
                largest(found).stream().map(topic -> view(topic, found)).toList(),
                busiest(found).stream().map(topic -> view(topic, found)).toList());
        latest = overview;
        latestAtMillis = clock.millis();
        List<Consumer<Overview>> waiting = List.copyOf(viewers);
        viewers.clear();
        waiting.forEach(viewer -> viewer.accept(overview));
    }

    private Overview.Model model() {
        Plan plan = coordinator.lookup().plan();
        VersionedPlan versionedPlan = coordinator.versionedPlan();
        DelayCosts delayCosts = versionedPlan == null ? DelayCosts.ASSUMED : versionedPlan.delayCosts();
        int unitFloor = versionedPlan == null ? DelayModel.DEFAULT_UNIT_FLOOR : versionedPlan.unitFloor();
        double unit = new DelayModel(delayCosts.costs(), plan.weights().size(), plan.subscribers(), unitFloor).unit();
        return new Overview.Model(
                plan.version(), delayCosts.hop(), delayCosts.subscriber(), plan.subscribers(), unit, plan.threshold());
    }

    private TopicView view(String topic, Map<Long, Findings> found) {
        Map<String, Integer> seated = new TreeMap<>();
        Map<String, Integer> subscribedOn = new TreeMap<>();
        TopicSubscriptions subscriptions = TopicSubscriptions.NONE;
        long everyone = 0;
        long perHour = 0;
        for (Findings findings : found.values()) {
            Figures figures = findings.topics.getOrDefault(topic, Figures.NONE);
            everyone += findings.load.subscribers();
            perHour += figures.publishesPerHour;
            if (figures.subscribers > 0) {
                seated.put(findings.load.name(), figures.subscribers);
            }
            if (figures.subscriptions.total() > 0) {
                subscriptions = subscriptions.plus(figures.subscriptions);
                subscribedOn.put(findings.load.name(), figures.subscriptions.total());
            }
        }
        long subscribers =
                seated.values().stream().mapToLong(Integer::longValue).sum();
        TopicPlan placement = coordinator.lookup().plan().placement(topic);
        return new TopicView(
                topic,
                subscribers,
                (double) subscribers / Math.max(1, everyone),
                placement.threshold(),
                placement.mode(),
                placement.decidedBy(),
                coordinator.lookup().brokersOf(topic),
                seated,
                perHour / 3_600.0,
                subscriptions,
                subscribedOn);
    }

    private static List<String> largest(Map<Long, Findings> found) {
        return top(found, Figures::subscribers);
    }

    private static List<String> busiest(Map<Long, Findings> found) {
        return top(found, Figures::publishesPerHour);
    }

    private static List<String> top(Map<Long, Findings> found, ToLongFunction<Figures> measure) {
        Map<String, Double> sums = new HashMap<>();
        for (Findings findings : found.values()) {
            findings.topics.forEach(
                    (topic, figures) -> sums.merge(topic, (double) measure.applyAsLong(figures), Double::sum));
        }
        sums.values().removeIf(sum -> sum == 0);
        return Traffic.top(sums, Overview.MAX_TOPICS);
    }
}
