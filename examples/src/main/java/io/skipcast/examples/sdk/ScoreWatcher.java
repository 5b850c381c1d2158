package io.skipcast.examples.sdk;

import io.skipcast.client.ClientListener;
import io.skipcast.client.Message;
import io.skipcast.client.Qos;
import io.skipcast.client.SkipcastClient;
import java.util.function.Consumer;

/** Prints a match's score as it changes, on whichever broker the cluster chooses. */
public final class ScoreWatcher {
    private ScoreWatcher() {}

    /** Takes the addresses of some brokers, and runs until it is stopped. */
    public static void main(String[] args) {
        SkipcastClient client = watch(args.length > 0 ? String.join(",", args) : "127.0.0.1", System.out::println);
        Runtime.getRuntime().addShutdownHook(new Thread(client::close));
        // The SDK's threads do not keep a JVM alive.
        client.whenClosed().toCompletableFuture().join();
    }

    static SkipcastClient watch(String brokers, Consumer<String> out) {
        SkipcastClient client = SkipcastClient.builder(brokers)
                // The first plain topic is the one by which the cluster places the client.
                .subscribe("scores/final", Qos.AT_LEAST_ONCE, message -> out.accept("Score: " + message.text()))
                .listener(new ClientListener() {
                    @Override
                    public void onMoved(String broker) {
                        out.accept("Moved to " + broker);
                    }

                    @Override
                    public void onSessionLost() {
                        out.accept("Some scores may have been missed");
                    }
                })
                .connect();
        client.publish(Message.builder("viewers/final")
                .text(client.clientId())
                .qos(Qos.AT_LEAST_ONCE)
                .build());
        return client;
    }
}
