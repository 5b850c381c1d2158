package io.skipcast.broker.plugin;

import io.skipcast.broker.History;
import io.skipcast.broker.Plugin;
import java.util.List;

/** A source whose messages can be replayed. Give every broker the same histories. */
public interface HistorySource extends Plugin {

    /** Read once, after {@link #start}. */
    List<History> histories();
}
