package io.skipcast.examples.demo;

import io.skipcast.client.From;
import io.skipcast.client.Message;
import io.skipcast.client.SkipcastClient;
import io.skipcast.client.SubscribeOptions;
import io.vertx.core.json.JsonObject;

/** A fan who comes and goes. No broker keeps anything for it: all that it takes along is the cursor of its last update. */
final class Commuter {
    private final Match match;
    private final Ledger ledger;
    private volatile From from = From.earliest();
    private volatile int lastUpdate;

    /** It watches from the kick-off, so it is owed every update. */
    Commuter(Match match, Ledger ledger) {
        this.match = match;
        this.ledger = ledger;
        ledger.openAfter(0);
    }

    /** Connects to one broker, watches until a live update has come, and leaves. */
    void ride(String address, Pace pace) {
        try (SkipcastClient client =
                SkipcastClient.builder(address).timeout(Pace.PATIENCE).connect()) {
            client.subscribe(match.topic(), new SubscribeOptions().from(from), this::hear);
            int live = match.updates().get() + 1;
            pace.require("the commuter to catch up", () -> lastUpdate >= live);
            ledger.closeAt(live);
        }
    }

    Ledger.Totals totals() {
        return ledger.totals();
    }

    private void hear(Message message) {
        int update = new JsonObject(message.text()).getInteger("update");
        ledger.record(update);
        from = From.cursor(message.cursor().orElseThrow());
        lastUpdate = update;
    }
}
