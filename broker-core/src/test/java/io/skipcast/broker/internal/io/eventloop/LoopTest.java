package io.skipcast.broker.internal.io.eventloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoopTest {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    private final Loop loop = Loop.create(vertx, new FatalErrors());
    private final List<Object> events = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void hooksRunOnceAfterAllTheTasksOfATurnEvenIfOneThrows() {
        Loop unhurried = new Loop(loop.context(), loop.fatalErrors(), Long.MAX_VALUE);
        unhurried.onOutput(() -> events.add("output"));
        unhurried.onTurnEnd(() -> events.add("end"));

        unhurried.context().runOnContext(ignored -> {
            unhurried.execute(() -> events.add(1));
            unhurried.execute(() -> {
                throw new IllegalStateException("on purpose");
            });
            unhurried.execute(() -> events.add(2));
        });

        await().untilAsserted(() -> assertThat(events).containsExactly(1, 2, "end", "output"));
    }

    @Test
    void tasksThatNeverEndLeaveRoomForTimers() {
        AtomicBoolean fired = new AtomicBoolean();
        loop.execute(() -> vertx.setTimer(1, id -> fired.set(true)));
        loop.execute(new Runnable() {
            @Override
            public void run() {
                loop.execute(fired.get() ? () -> events.add("done") : this);
            }
        });

        await().untilAsserted(() -> assertThat(events).containsExactly("done"));
    }

    @Test
    void aLongBatchLetsTimersInAndIsNotOvertaken() {
        Handoff handoff = new Handoff(loop, loop, () -> {}, () -> {});
        AtomicBoolean fired = new AtomicBoolean();

        loop.execute(() -> {
            vertx.setTimer(1, id -> fired.set(true));
            for (int i = 0; i < 100; i++) {
                handoff.add(this::useUpTheTurn);
            }
            handoff.add(() -> events.add(fired.get()));
            loop.execute(() -> events.add("next task"));
            handoff.sendInSlices();
        });

        await().untilAsserted(() -> assertThat(events).containsExactly(true, "next task"));
    }

    @Test
    void anUrgentTaskPassesALongBatch() {
        Handoff handoff = new Handoff(loop, loop, () -> {}, () -> {});

        loop.execute(() -> {
            for (int i = 0; i < 20; i++) {
                handoff.add(this::useUpTheTurn);
            }
            handoff.add(() -> events.add("batch"));
            loop.executeFirst(() -> events.add("urgent"));
            handoff.sendInSlices();
        });

        await().untilAsserted(() -> assertThat(events).containsExactly("urgent", "batch"));
    }

    @Test
    void aHandoffKeepsOrderPastAFailureAndSaysWhenItHasDrained() {
        Loop other = loop.siblings(5).get(0);
        Handoff handoff = new Handoff(loop, other, loop::wake, () -> events.add("drained"));
        loop.onOutput(handoff::send);

        loop.execute(() -> {
            handoff.add(() -> events.add(other.inThread() && !loop.inThread()));
            handoff.add(List::remove, events, 99);
            handoff.add((list, number) -> list.add(number), events, 7);
            handoff.charge(1000);
            events.add(handoff.holdsMoreThan(1000));
        });

        await().untilAsserted(() -> assertThat(events).containsExactly(true, true, 7, "drained"));
        assertThat(loop.submit(() -> handoff.holdsMoreThan(0)).await()).isFalse();
    }

    private void useUpTheTurn() {
        while (!loop.turnIsOver()) {
            Thread.onSpinWait();
        }
    }
}
