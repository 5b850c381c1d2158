package io.skipcast.node.rpc;

import io.skipcast.node.codec.Records;
import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Typed messages and requests between brokers, lossless and in order on each lane.
 *
 * <p>A message belongs to the view that it was sent in. It is dropped if the receiver has moved on, and held if the
 * receiver has not got there yet. Open requests end with their {@link ViewScope}, without a word.
 * A message to this broker itself is handled at the end of the turn.
 */
public final class Peers {
    private static final long ANY_VIEW = 0;
    private static final int REPLY_TAG = 0;
    private static final long NO_REQUEST = 0;

    /** A request that is answered with an {@code A}. */
    public interface Request<A extends Record> {}

    /** The answer that says only that a request has been carried out. */
    public record Done() {}

    public static final Done DONE = new Done();

    @FunctionalInterface
    public interface Handler<M> {
        void handle(long from, M message);
    }

    @FunctionalInterface
    public interface Responder<Q, A> {
        void respond(long from, Q request, Consumer<A> reply);
    }

    private record Route(
            Class<? extends Record> type,
            Lane lane,
            Class<? extends Record> answerType,
            Responder<Record, Record> responder) {}

    private final class Attempt {
        private final Consumer<Runnable> job;
        private @Nullable ViewScope startedIn;

        Attempt(Consumer<Runnable> job) {
            this.job = job;
        }

        void start() {
            if (startedIn != scope && unfinished.contains(this)) {
                startedIn = scope;
                job.accept(() -> unfinished.remove(this));
            }
        }
    }

    private record Held(long from, Lane lane, byte[] message) {}

    private final long self;
    private final Frames frames;
    private final Map<Integer, Route> routesByTag = new TreeMap<>();
    private final Map<Class<?>, Integer> tags = new HashMap<>();
    private final Set<Integer> acrossViews = new HashSet<>();

    private final Deque<Runnable> local = new ArrayDeque<>();
    private List<Held> held = new ArrayList<>();

    private ViewScope scope = new ViewScope(0, List.of());
    private final Set<Attempt> unfinished = new LinkedHashSet<>();
    private long lastRequest;

    public Peers(long self, Frames frames) {
        this.self = self;
        this.frames = frames;
        frames.onMessage(this::receive);
    }

    public long self() {
        return self;
    }

    /** The current view's members, oldest first, this broker among them. */
    public List<Long> members() {
        return scope.members;
    }

    public long viewNumber() {
        return scope.number;
    }

    public <M extends Record> void on(Class<M> type, Lane lane, Handler<M> handler) {
        register(new Route(type, lane, Done.class, (from, message, reply) -> handler.handle(from, type.cast(message))));
    }

    /** For a message on the control lane that belongs to no view, and is handled whichever one the receiver is in. */
    public <M extends Record> void onAcrossViews(Class<M> type, Handler<M> handler) {
        on(type, Lane.CONTROL, handler);
        acrossViews.add(Records.tag(type));
    }

    public <A extends Record, Q extends Record & Request<A>> void answer(
            Class<Q> type, Lane lane, Class<A> answerType, Responder<Q, A> responder) {
        register(new Route(
                type,
                lane,
                answerType,
                (from, request, reply) -> responder.respond(from, type.cast(request), reply::accept)));
    }

    public void tell(long to, Record message) {
        send(to, acrossViews.contains(tag(message)) ? ANY_VIEW : scope.number, NO_REQUEST, message);
    }

    public void tellAll(Record message) {
        scope.members.forEach(member -> tell(member, message));
    }

    @SuppressWarnings("unchecked") // answer() ties a request's type to its answer's.
    public <A extends Record, Q extends Record & Request<A>> void ask(long to, Q request, Consumer<A> onAnswer) {
        scope.asked.put(
                ++lastRequest,
                new ViewScope.Asked(to, route(request).answerType, answer -> onAnswer.accept((A) answer)));
        send(to, scope.number, lastRequest, request);
    }

    /** Asks each of the brokers, and hands over all their answers together; at once if there is nobody to ask. */
    public <A extends Record, Q extends Record & Request<A>> void askEach(
            Collection<Long> brokers, Q request, Consumer<Map<Long, A>> onAnswers) {
        Map<Long, A> answers = new LinkedHashMap<>();
        Countdown left = new Countdown(() -> onAnswers.accept(answers));
        for (long broker : brokers) {
            Runnable answered = left.add();
            ask(broker, request, (A answer) -> {
                answers.put(broker, answer);
                answered.run();
            });
        }
        left.start();
    }

    public List<Long> others() {
        return scope.members.stream().filter(member -> member != self).toList();
    }

    public ViewScope view() {
        return scope;
    }

    /** Wraps a callback so that it does nothing once the view has changed. */
    public Runnable inThisView(Runnable action) {
        return scope.guard(action);
    }

    /** Starts a job now, and again in each new view, until it runs the callback that it is given. */
    public void untilDone(Consumer<Runnable> job) {
        Attempt attempt = new Attempt(job);
        unfinished.add(attempt);
        attempt.start();
    }

    /** Handles the messages that this broker sent itself. False if there were none. */
    public boolean deliverLocal() {
        boolean any = !local.isEmpty();
        while (!local.isEmpty()) {
            local.removeFirst().run();
        }
        return any;
    }

    /** Every message, with its answer, by tag. */
    public SortedMap<Integer, List<Class<? extends Record>>> protocol() {
        SortedMap<Integer, List<Class<? extends Record>>> types = new TreeMap<>();
        routesByTag.forEach((tag, route) -> types.put(tag, List.of(route.type, route.answerType)));
        return types;
    }

    public void enter(long number, List<Long> oldestFirst) {
        assert number > scope.number : "views only go forward";
        scope.end();
        scope = new ViewScope(number, oldestFirst);
    }

    /** Restarts the unfinished jobs, and hands over what came early. Separate from {@link #enter}, so that every protocol can reset in between. */
    public void resume() {
        List.copyOf(unfinished).forEach(Attempt::start);
        List<Held> early = held;
        held = new ArrayList<>();
        early.forEach(message -> receive(message.from, message.lane, message.message));
    }

    private void register(Route route) {
        int tag = Records.tag(route.type);
        if (tag == REPLY_TAG || routesByTag.putIfAbsent(tag, route) != null) {
            throw new IllegalStateException("tag " + tag + " of " + route.type + " is taken");
        }
        tags.put(route.type, tag);
    }

    private int tag(Record message) {
        return Objects.requireNonNull(tags.get(message.getClass()));
    }

    private Route route(Record message) {
        return Objects.requireNonNull(routesByTag.get(tag(message)));
    }

    private void send(long to, long view, long request, Record message) {
        Route route = route(message);
        if (to == self) {
            later(view, () -> dispatch(self, request, route, message));
        } else {
            transmit(to, route.lane, view, tag(message), request, message);
        }
    }

    private void later(long view, Runnable action) {
        local.add(view == ANY_VIEW ? action : inThisView(action));
    }

    private void transmit(long to, Lane lane, long view, int tag, long request, Record body) {
        WireWriter out = new WireWriter().writeVarLong(view).writeVarLong(tag).writeVarLong(request);
        Records.write(body, out);
        frames.sendReliably(to, lane, out.toByteArray());
    }

    private void receive(long from, Lane lane, byte[] message) {
        WireReader in = new WireReader(message);
        long view = in.readVarLong();
        int tag = in.readBelow(Integer.MAX_VALUE);
        if (view > scope.number) {
            held.add(new Held(from, lane, message));
        } else if (acrossViews.contains(tag) || (view == scope.number && scope.members.contains(from))) {
            long request = in.readVarLong();
            Route route = routesByTag.get(tag);
            ViewScope.Asked question = scope.asked.get(request);
            if (route != null) {
                dispatch(from, request, route, Records.read(route.type, in));
            } else if (tag == REPLY_TAG && question != null && question.to() == from) {
                answered(request, Records.read(question.answerType(), in));
            } else {
                throw new MalformedException("no use for a message with tag " + tag);
            }
        }
    }

    private void dispatch(long from, long request, Route route, Record message) {
        long view = scope.number;
        route.responder.respond(from, message, answer -> {
            if (view != scope.number) {
                return;
            }
            if (from == self) {
                later(view, () -> answered(request, answer));
            } else {
                transmit(from, route.lane, view, REPLY_TAG, request, answer);
            }
        });
    }

    private void answered(long request, Record answer) {
        Objects.requireNonNull(scope.asked.remove(request)).onAnswer().accept(answer);
    }
}
