package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicShapeTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s/${key}                 | s/1       | true
            s/${key}                 | s/1/#     | true
            s/${key}                 | +/+       | true
            s/${key}                 | s         | false
            s/${key}                 | s/1/2     | false
            s/${key}                 | t/#       | false
            ${key}/x                 | $SYS/#    | false
            s/m-${key}-${header.h}.x | s/m-1-2.x | true
            s/m-${key}.x             | s/n-1.x   | false
            s/m-${key}.x             | s/m-1.y   | false
            ${topic}/${partition}    | a/3       | true
            ${topic}/${partition}    | a/4       | false
            ${topic}/${partition}    | b/+       | false
            """)
    void tellsWhichFiltersAPartitionCanMatch(String template, String filter, boolean overlaps) {
        RecordMapper mapper =
                Configs.read("in.from=a", "in.to=" + template).in().get(0).mapper();
        assertThat(mapper.shape("a", 3).overlaps(filter)).isEqualTo(overlaps);
    }
}
