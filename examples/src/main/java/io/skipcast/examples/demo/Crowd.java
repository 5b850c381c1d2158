package io.skipcast.examples.demo;

import io.skipcast.client.ClientListener;
import io.skipcast.client.Message;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import io.skipcast.examples.demo.Ledger.Totals;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The subscribers. Each is an SDK client of its own, and keeps its own ledger. */
final class Crowd implements AutoCloseable {
    private final Stage stage;
    private final List<Fan> fans = new CopyOnWriteArrayList<>();
    private final List<Ledger> ledgers = new CopyOnWriteArrayList<>();
    private final Map<Match, String> scores = new ConcurrentHashMap<>();
    private final Latencies latencies = new Latencies();
    private final AtomicInteger moves = new AtomicInteger();
    private final ClientListener moveCounter = new ClientListener() {
        @Override
        public void onMoved(String broker) {
            moves.incrementAndGet();
        }
    };

    record Fan(Match match, SkipcastClient client, Ledger ledger) {
        /** Fixes what it is owed. */
        void stopWatching() {
            ledger.closeAt(match.updates().get());
        }

        boolean hasAll() {
            return ledger.totals().lost() == 0;
        }
    }

    Crowd(Stage stage) {
        this.stage = stage;
    }

    /** Adds a fan for each entry, and waits until all have subscribed. */
    void admit(List<Match> wishes) {
        join(wishes.stream().map(this::admit));
    }

    /** The newest fans of a match. */
    List<Fan> latest(Match match, int count) {
        List<Fan> all = fans.stream().filter(fan -> fan.match() == match).toList();
        return all.subList(all.size() - count, all.size());
    }

    /** Lets fans go once they have all that was sent until now, or once it is plain that they never will. */
    void dismiss(List<Fan> leavers, Pace pace, Duration patience) {
        leavers.forEach(Fan::stopWatching);
        pace.await(patience, () -> leavers.stream().allMatch(Fan::hasAll));
        disconnect(leavers);
    }

    List<Fan> fans() {
        return List.copyOf(fans);
    }

    /** How many fans of a match are connected to each broker, by their own account. */
    Map<String, Long> seats(Match match) {
        return fans.stream()
                .filter(fan -> fan.match() == match)
                .flatMap(fan -> fan.client().broker().stream())
                .collect(Collectors.groupingBy(stage::nameAt, Collectors.counting()));
    }

    /** The last score that a fan heard, or "". */
    String score(Match match) {
        return scores.getOrDefault(match, "");
    }

    Latencies latencies() {
        return latencies;
    }

    int moves() {
        return moves.get();
    }

    /** One that counts towards the totals. */
    Ledger newLedger() {
        Ledger ledger = new Ledger();
        ledgers.add(ledger);
        return ledger;
    }

    /** Of every fan that there has been. */
    Totals totals() {
        return ledgers.stream().map(Ledger::totals).reduce(Totals.NONE, Totals::plus);
    }

    @Override
    public void close() {
        disconnect(fans());
    }

    private CompletableFuture<?> admit(Match match) {
        Ledger ledger = newLedger();
        return SkipcastClient.builder(stage.mqttAddresses())
                .subscribe(match.topic(), Qos.AT_LEAST_ONCE, message -> hear(match, ledger, message))
                .listener(moveCounter)
                .timeout(Pace.PATIENCE)
                .connectAsync()
                .thenAccept(client -> {
                    ledger.openAfter(match.updates().get());
                    fans.add(new Fan(match, client, ledger));
                })
                .toCompletableFuture();
    }

    private void hear(Match match, Ledger ledger, Message message) {
        JsonObject update = new JsonObject(message.text());
        latencies.add(System.nanoTime() - update.getLong("sentNanos"));
        ledger.record(update.getInteger("update"));
        scores.put(match, update.getString("score"));
    }

    private void disconnect(List<Fan> leavers) {
        fans.removeAll(leavers);
        join(leavers.stream().map(fan -> fan.client().closeAsync().toCompletableFuture()));
    }

    private static void join(Stream<CompletableFuture<?>> work) {
        CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new)).join();
    }
}
