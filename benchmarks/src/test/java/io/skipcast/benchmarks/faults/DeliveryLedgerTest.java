package io.skipcast.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeliveryLedgerTest {
    private static final DeliveryLedger.Source ONE = new DeliveryLedger.Source("one", 1);
    private static final DeliveryLedger.Source TWO = new DeliveryLedger.Source("two", 2);

    private final List<String> notes = new ArrayList<>();
    private final DeliveryLedger ledger = new DeliveryLedger(notes::add);

    @Test
    void onlyWhatWasAcknowledgedCanBeLost() {
        play(ONE, 3, 0, 2, 4);
        ledger.noteLosses();

        assertThat(ledger.totals(1)).isEqualTo(new DeliveryLedger.Totals(1, 3, 3, 1, 0, 0));
        assertThat(ledger.totals(1).isClean()).isFalse();
        assertThat(notes).contains("LOST: reader lacks 1 of one, from #1 to #1");
    }

    @Test
    void aSubscriberThatGetsNothingLosesEverything() {
        play(ONE, 2, 0, 1);
        ledger.expect("deaf");

        assertThat(ledger.totals(1).lost()).isEqualTo(2);
    }

    @Test
    void repeatsAreAllowedAtQos1Only() {
        play(ONE, 3, 0, 1, 0, 1, 2);
        play(TWO, 2, 0, 1, 1);

        assertThat(ledger.totals(1)).isEqualTo(new DeliveryLedger.Totals(1, 3, 3, 0, 2, 0));
        assertThat(ledger.totals(1).isClean()).isTrue();
        assertThat(ledger.totals(2).isClean()).isFalse();
    }

    @Test
    void aLateFirstArrivalIsReordered() {
        play(ONE, 3, 0, 2, 1);

        assertThat(ledger.totals(1)).isEqualTo(new DeliveryLedger.Totals(1, 3, 3, 0, 0, 1));
        assertThat(ledger.totals(1).isClean()).isFalse();
    }

    @Test
    void aRunWithoutMessagesProvesNothing() {
        assertThat(ledger.totals(1).isClean()).isFalse();
    }

    private void play(DeliveryLedger.Source source, int acknowledged, int... arrivals) {
        ledger.expect("reader");
        IntStream.range(0, acknowledged).forEach(sequence -> ledger.acknowledged(source, sequence));
        IntStream.of(arrivals).forEach(sequence -> ledger.received("reader", source, sequence));
    }
}
