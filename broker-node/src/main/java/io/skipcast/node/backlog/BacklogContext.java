package io.skipcast.node.backlog;

import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.options.OptionsFormat;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;
import java.util.random.RandomGenerator;

/** What all of a broker's session shards share. */
final class BacklogContext {
    final QueueBudget budget;
    final Stats stats;
    final RandomGenerator random;
    final OfflineRights rights;
    final OptionsFormat optionsFormat;
    /** The messages that this broker has been sent, by origin. */
    final SeenSequences seen = new SeenSequences();

    final OpenRuns openRuns = new OpenRuns();

    /** The memory of all {@link RuledMessages}. */
    long ruledBytes;

    BacklogContext(
            QueueBudget budget,
            Stats stats,
            RandomGenerator random,
            OfflineRights rights,
            OptionsFormat optionsFormat) {
        this.budget = budget;
        this.stats = stats;
        this.random = random;
        this.rights = rights;
        this.optionsFormat = optionsFormat;
    }
}
