package io.skipcast.node.membership;

import io.skipcast.node.codec.Records;
import io.skipcast.node.codec.WireWriter;
import io.skipcast.node.codec.Writable;
import java.util.List;

/**
 * What a data directory says of the last view that it took part in.
 *
 * @param lineage a random number that all the views of one cluster share
 * @param writers the ids of the broker's earlier lives whose state the directory holds, oldest first
 */
public record StoredView(long lineage, ViewRecord roster, List<Long> writers) implements Writable {
    /** The journal entry that holds it. */
    public static final long JOURNAL_KEY = 0;

    /** The life whose journal this is. It took over the state of the others, and may have added to it. */
    public long lastWriter() {
        return writers.get(writers.size() - 1);
    }

    @Override
    public void writeTo(WireWriter out) {
        Records.write(this, out);
    }
}
