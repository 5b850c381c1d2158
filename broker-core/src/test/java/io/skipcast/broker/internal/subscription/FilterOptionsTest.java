package io.skipcast.broker.internal.subscription;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.skipcast.node.model.Start;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterOptionsTest {

    @Test
    void readsEachKindOfStart() {
        assertThat(FilterOptions.parse("").from()).isNull();
        assertThat(FilterOptions.parse("from=now").from()).isEqualTo(new Start.Now());
        assertThat(FilterOptions.parse("from=earliest").from()).isEqualTo(new Start.Earliest());
        assertThat(FilterOptions.parse("from=1.5%20h").from()).isEqualTo(new Start.Back(5_400_000));
        assertThat(FilterOptions.parse(FilterOptions.pair("from", "10 m")).from())
                .isEqualTo(new Start.Back(600_000));
    }

    @ParameterizedTest
    @CsvSource({"2, 500", "0.2, 5000", "3, 334", "1000, 1", "0.001, 1000000"})
    void neverRoundsARateUp(String rate, int intervalMillis) {
        assertThat(FilterOptions.parse("max-rate=" + rate).intervalMillis()).isEqualTo(intervalMillis);
    }

    @ParameterizedTest
    @CsvSource({
        "from, NAME=VALUE",
        "form=now, the names are: from",
        "from=now&, NAME=VALUE",
        "from=now&from=now, from is given twice",
        "from=, from must be",
        "from=10, a time with its unit",
        "from=-5m, from must be",
        "from=yesterday, a whole cursor",
        "from=%zz, two hexadecimal digits",
        "where=, at character 1",
        "max-rate=0, from 0.001 to 1000",
        "max-rate=1001, from 0.001 to 1000",
        "max-rate=NaN, from 0.001 to 1000",
        "max-rate=2/s, from 0.001 to 1000"
    })
    void namesWhatIsWrong(String query, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FilterOptions.parse(query))
                .withMessageContaining(cause);
    }
}
