package io.skipcast.broker;

import static io.skipcast.broker.Waits.collect;
import static io.skipcast.broker.Waits.next;
import static io.skipcast.broker.Waits.refusal;
import static io.skipcast.broker.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PublishSequenceTest {
    private static Broker broker;
    private static PluginContext context;

    @BeforeAll
    static void start() {
        broker = Broker.builder()
                .set("embedding.publish-buffer", "64KiB")
                .set("limits.max-packet", "1KiB")
                .plugin(new Plugin() {
                    @Override
                    public String name() {
                        return "source";
                    }

                    @Override
                    public void start(PluginContext given) {
                        context = given;
                    }
                })
                .start();
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @Test
    void whatIsHeldWaitsForTheFlushWhichEndsTheHold() throws Exception {
        BlockingQueue<Message> received = collect(broker, "held");
        PublishSequence sequence = context.newSequence();

        sequence.hold();
        CompletableFuture<Boolean> held = publish(sequence, "held", "held");
        result(publish(context.newSequence(), "held", "passing"));
        assertThat(held).isNotDone();
        sequence.flush();
        result(publish(sequence, "held", "later"));

        assertThat(held).isCompletedWithValue(true);
        for (String text : List.of("passing", "held", "later")) {
            assertThat(next(received).text()).isEqualTo(text);
        }
    }

    @Test
    void aHoldOfMoreThanTheBufferTakesGoesOutAsItFillsAndInOrder() throws Exception {
        BlockingQueue<Message> received = collect(broker, "many");
        PublishSequence sequence = context.newSequence();
        List<CompletableFuture<Boolean>> answers = new ArrayList<>();

        sequence.hold();
        for (int i = 0; i < 1_000; i++) {
            answers.add(publish(sequence, "many", Integer.toString(i)));
        }
        assertThat(result(answers.get(0))).isTrue();
        sequence.flush();

        for (int i = 0; i < answers.size(); i++) {
            assertThat(result(answers.get(i))).isTrue();
            assertThat(next(received).text()).isEqualTo(Integer.toString(i));
        }
    }

    @Test
    void oneThatIsTooLargeFailsAtOnceAndAlone() throws Exception {
        PublishSequence sequence = context.newSequence();

        sequence.hold();
        CompletableFuture<Boolean> before = publish(sequence, "sizes", "small");
        CompletableFuture<Boolean> large = publish(sequence, "sizes", "x".repeat(2_000));
        CompletableFuture<Boolean> after = publish(sequence, "sizes", "small");
        assertThat(large).isCompletedExceptionally();
        sequence.flush();

        assertThat(refusal(large)).isEqualTo(PublishException.Reason.TOO_LARGE);
        assertThat(result(before)).isTrue();
        assertThat(result(after)).isTrue();
    }

    private static CompletableFuture<Boolean> publish(PublishSequence sequence, String topic, String text) {
        return sequence.publish(Message.builder(topic).text(text).build()).toCompletableFuture();
    }
}
