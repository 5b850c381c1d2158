package io.skipcast.node.storage.plan;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.storage.log.Manifest;
import java.util.List;
import java.util.Optional;

/** The complete copies that one member has on its disk, as it tells all the others before a view serves. */
@Tag(50)
public record Inventory(Optional<ShardTable> table, List<CopyReport> copies, boolean draining) {
    /** What the member is doing with a copy. The last three are the owner's. */
    public enum Use {
        CLOSED,
        OPEN,
        /** Open, and nothing ties it to this broker. */
        MOVABLE,
        EMPTY
    }

    public record CopyReport(
            Manifest.Identity identity, long epoch, long number, long stateBytes, long bytes, Use use) {
        boolean isOpen() {
            return use.compareTo(Use.OPEN) >= 0;
        }
    }
}
