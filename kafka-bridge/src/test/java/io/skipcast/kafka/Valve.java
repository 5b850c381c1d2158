package io.skipcast.kafka;

import io.skipcast.broker.Message;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/** A second sink. The broker acknowledges a publish only once its sinks have, so this holds publishes or fails them. */
final class Valve implements Sink {
    final Queue<Message> seen = new ConcurrentLinkedQueue<>();
    final Queue<Message> passed = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private final Predicate<Message> blocked;
    private final boolean fails;

    private Valve(Predicate<Message> blocked, boolean fails) {
        this.blocked = blocked;
        this.fails = fails;
    }

    static Valve holding(Predicate<Message> blocked) {
        return new Valve(blocked, false);
    }

    static Valve failing(Predicate<Message> blocked) {
        return new Valve(blocked, true);
    }

    /** An open one, which shows what is published from the broker's first moment. */
    static Valve watching() {
        return holding(message -> false);
    }

    void open() {
        opened.complete(null);
    }

    List<String> passedOn(String topic) {
        return passed.stream()
                .filter(message -> message.topic().equals(topic))
                .map(Message::text)
                .toList();
    }

    @Override
    public String name() {
        return "valve";
    }

    @Override
    public List<String> sinkFilters() {
        return List.of("#");
    }

    @Override
    public CompletionStage<?> accept(Message message, Origin origin) {
        seen.add(message);
        boolean block = !opened.isDone() && blocked.test(message);
        if (block && fails) {
            return CompletableFuture.failedFuture(new IllegalStateException("the valve is shut"));
        }
        passed.add(message);
        return block ? opened : CompletableFuture.completedFuture(null);
    }
}
