package io.skipcast.broker.internal.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BlockCacheTest {
    @Test
    void aPartitionThatIsReadInSmallStepsEndsUpInFewBlocks() {
        BlockCache cache = new BlockCache(64 << 20);
        BlockCache.Key key = new BlockCache.Key(1, 2, 3);
        int records = 2_000;
        for (int offset = 0; offset < records; offset++) {
            Message message =
                    Message.builder("k/" + offset % 10).payload(new byte[500]).build();
            cache.add(key, Block.of(offset, offset + 1, List.of(new History.Entry(offset, message)), any -> true));
        }

        List<Long> found = new ArrayList<>();
        int blocks = 0;
        for (long next = 0; next < records; blocks++) {
            next = cache.find(key, next)
                    .read(List.of(Block.Query.of("k/0")), next, records, (offset, message) -> found.add(offset));
        }
        assertThat(found)
                .isEqualTo(LongStream.range(0, records / 10)
                        .map(n -> 10 * n)
                        .boxed()
                        .toList());
        assertThat(blocks).isLessThan(9);
    }
}
