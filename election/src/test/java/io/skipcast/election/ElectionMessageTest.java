package io.skipcast.election;

import static io.skipcast.election.ElectionMessage.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ElectionMessageTest {
    @Test
    void everyFormSurvivesEncoding() {
        for (ElectionMessage message : List.of(
                new ElectionMessage(Long.MIN_VALUE, 0, 1, OptionalLong.empty()),
                new ElectionMessage(Long.MAX_VALUE, 2, 3, OptionalLong.of(-1)),
                new ElectionMessage(-1, NONE, NONE, OptionalLong.of(0)))) {
            assertThat(ElectionMessage.decode(message.encode())).isEqualTo(message);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', not 0",
        "0000000000000001 00000000 00000001 00, not 17",
        "0000000000000001 00000001 00000001, no port 1",
        "0000000000000001 ffffffff ffffffff, no port -1",
        "0000000000000001 ffffffff 00000002 0000000000000002, no port -1",
        "0000000000000001 00000000 00000001 0000000000000001, own neighbour"
    })
    void refusesMalformedBytes(String hex, String cause) {
        byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> ElectionMessage.decode(bytes))
                .withMessageContaining(cause);
    }
}
