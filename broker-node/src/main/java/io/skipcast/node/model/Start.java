package io.skipcast.node.model;

/** Where a subscription with a cursor begins. */
public sealed interface Start permits Start.Now, Start.Live, Start.Earliest, Start.Back, HistoryCursor {

    record Now() implements Start {}

    /** Like an ordinary subscription, with every message that is published from now on. Its cursor starts where the publishers stand. */
    record Live() implements Start {}

    /** As far back as each history allows. */
    record Earliest() implements Start {}

    /** At the first record that is stamped within this time. */
    record Back(long millis) implements Start {}
}
