package io.skipcast.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TopicLevelTest {
    @Test
    void encodesOnlyWhatALevelCannotHold() {
        Map.of(
                        "", "",
                        "cat+shop@example.com", "cat%2Bshop@example.com",
                        "cat%2Bshop@example.com", "cat%252Bshop@example.com",
                        "a/b#", "a%2Fb%23",
                        "$SYS$", "%24SYS$",
                        "Zoë 猫 😀 auth0|7", "Zoë 猫 😀 auth0|7",
                        "\0\n\u007f\u0085\uffff\ufdd0", "%00%0A%7F%C2%85%EF%BF%BF%EF%B7%90")
                .forEach((name, level) -> {
                    assertThat(TopicLevel.encode(name)).isEqualTo(level);
                    assertThat(TopicLevel.encode(name.getBytes(UTF_8))).isEqualTo(level);
                });
    }

    @Test
    void brokenTextDoesNotPassForAnotherName() {
        assertThat(TopicLevel.encode("a\ud800?\udfff")).isEqualTo("a%ED%A0%80?%ED%BF%BF");
        assertThat(TopicLevel.encode(HexFormat.of().parseHex("ff24c3"))).isEqualTo("%FF$%C3");
    }

    @Test
    void anyBytesGiveOneLevelThatDecodesToThem() {
        byte[] alphabet = HexFormat.of().parseHex("00242523322b2f4261c285a9e2efbfbdeda080f09f98ff");
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] name = new byte[random.nextInt(7)];
            for (int i = 0; i < name.length; i++) {
                name[i] = alphabet[random.nextInt(alphabet.length)];
            }
            String level = TopicLevel.encode(name);

            assertThat(level).doesNotContain("/", "+", "#", "\0").doesNotStartWith("$");
            String decoded = URLDecoder.decode(new String(level.getBytes(UTF_8), ISO_8859_1), ISO_8859_1);
            assertThat(decoded.getBytes(ISO_8859_1)).isEqualTo(name);
        }
    }
}
