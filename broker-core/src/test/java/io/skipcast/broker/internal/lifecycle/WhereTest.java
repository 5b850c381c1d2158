package io.skipcast.broker.internal.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.core.JsonParser;
import io.skipcast.broker.internal.mqtt.codec.MessageProperties;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.where.Condition;
import io.skipcast.node.where.Conditions;
import io.skipcast.node.where.Expression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The language of {@code where}, on real JSON and real properties. */
class WhereTest {
    private static final String DOCUMENT = """
            {"price": 10.50, "id": 9007199254740993, "text": "12", "live": true, "none": null, "day": "2026-03-01",
             "name": "O'Neill & Co", "teams": [{"name": "Ajax"}, {"name": "Été"}], "price": 1, "huge": 1e999999999}""";

    private final Stats stats = new Stats();
    private final Conditions conditions = new Conditions(new JsonOptionsFormat(), stats);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "json.price = 10.5 and json.price == 1.05e1 and json.price != 1 and json.price <> 10",
                "json.price>10 and json.price>=10.5 and json.price<=10.5 and json.price<11 and json.price>-1",
                "json.id = 9007199254740993 and json.id != 9007199254740992",
                "json.text = 12 and json.text = '12' and json.text > 9 and json.text < '9'",
                "json.price != '10.5' and not json.price > '' and json.live != 'true' and json.live != 1",
                "json.live = true and JSON.live = TRUE AND header.urgent = true",
                "json.none = null and json.missing = null and json.price.cents = null and header.missing = null",
                "json.missing != 1 and not json.missing < 1 and not json.missing >= 1",
                "json.teams != null and json.teams != '' and json.huge != null and not json.huge > 0",
                "json.teams.0.name = Ajax and json.teams.1.name = Été and json.teams.0.name != ajax",
                "json.name = 'O''Neill & Co' and json.name = \"O'Neill & Co\"",
                "json.day >= 2026-01-01 and json.day < '2027'",
                "json.price in (x, 10.5) and json.missing in (1, null) and json.text not in (1, 2)",
                "header.trace.level >= 3 and header.region = eu and property.region = eu and header.Region = null",
                "json.live = true or json.live = false and json.price = 0",
                "not (json.price = 0 and (json.live = true or json.live = false))"
            })
    void holds(String text) {
        assertThat(matches(text, DOCUMENT)).isTrue();
        assertThat(matches("not (" + text + ")", DOCUMENT)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a=1", "{\"a\":1", "{\"a\":1,\"b\":[}", "{\"a\":1} x", "{\"a\":1}{}", "\0\0\0\u00ff"})
    void whatIsNotJsonHasHeadersButNoFields(String payload) {
        assertThat(matches("header.region = eu and json.a = null and header.region = eu", payload))
                .isTrue();
        assertThat(stats.get(Count.PAYLOADS_NOT_JSON)).isOne();
    }

    @Test
    void aPayloadThatIsTooDeepOrTooLargeHasNoFields() {
        assertThat(matches("json.a = 1", "{\"a\":1,\"b\":" + "[".repeat(900) + "]".repeat(900) + "}"))
                .isTrue();
        assertThat(matches("json.a = null", "{\"a\":1,\"b\":" + "[".repeat(99_000) + "]".repeat(99_000) + "}"))
                .isTrue();
        assertThat(matches("json.a = null", "{\"a\":1}" + " ".repeat(1 << 20))).isTrue();
        assertThat(stats.get(Count.PAYLOADS_TOO_LARGE_TO_PARSE)).isOne();
    }

    @Test
    void theNamesOfAPayloadAreNotKept() throws IOException {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            try (JsonParser parser = JsonOptionsFormat.JSON.createParser("{\"name\":1}".getBytes(UTF_8))) {
                parser.nextToken();
                names.add(parser.nextFieldName());
            }
        }
        assertThat(names.get(1)).isEqualTo("name").isNotSameAs(names.get(0));
    }

    @Test
    void equalExpressionsAreSharedAndFieldsComeAndGoWithThem() {
        InternalMessage message = message("{\"a\":{\"b\":1,\"c\":2}}");
        Condition first = conditions.acquire(Expression.parse("json.a.b = 1"));
        assertThat(conditions.acquire(Expression.parse("(json.a.b==1.0)"))).isSameAs(first);
        assertThat(first.matches(message)).isTrue();

        Condition second = conditions.acquire(Expression.parse("json.a.c = 2"));
        assertThat(second.matches(message)).isTrue();

        conditions.release(first);
        conditions.release(first);
        assertThat(second.matches(message("{\"a\":{\"c\":2}}"))).isTrue();
        assertThat(second.matches(message("{}"))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                       | 1 (the end): expected a field
            price > 1                | 1: expected a field
            json.a..b = 1            | 1: a path is
            json.a                   | 7 (the end): expected =
            json.a => 1              | 8: expected =
            json.a[0] = 1            | 7: expected =
            json.a = and             | 10: expected a value
            json.a = 'x              | 10: this quote is never closed
            json.a = json.b          | 10: a field is compared with a value
            json.a > .5              | 10: write a number as JSON does
            json.a = 007             | 10: write a number as JSON does
            json.a > true            | 10: only numbers and strings
            json.a = 1 && json.b = 2 | 12: expected "and", "or" or the end
            (json.a = 1              | 12 (the end): expected "and", "or" or )
            json.a in (1 2)          | 14: expected a comma
            json.a not = 1           | 12: expected "in"
            """)
    void aMistakeHasItsPlace(String text, String place) {
        assertRefused(text, "where, at character " + place);
    }

    @Test
    void anExpressionPastALimitIsRefused() {
        Expression.parse("(".repeat(16) + "json.a=1" + ")".repeat(16) + " or json.a=1".repeat(63));
        assertRefused("(".repeat(4_000), "character 18: parentheses and \"not\" nest at most 16 deep");
        assertRefused("not ".repeat(1_000), "nest at most 16 deep");
        assertRefused("json.a=1" + " or json.a=1".repeat(64), "at most 64 comparisons");
        assertRefused("json" + ".a".repeat(17) + "=1", "at most 16 names");
        assertRefused("json.a=" + "x".repeat(4_090), "at most 4096 characters");
    }

    @Test
    void anyTextIsEitherRefusedWithAPlaceOrEvaluated() {
        List<String> pieces =
                List.of("json.price", "header.x", "=", "<", "(", ")", ",", "'", "1", "x", "in", "not", "or");
        Random random = new Random(1);
        int evaluated = 0;
        for (int i = 0; i < 5_000; i++) {
            StringBuilder text = new StringBuilder("json.price ");
            random.ints(random.nextInt(6), 0, pieces.size())
                    .forEach(at -> text.append(pieces.get(at)).append(' '));
            try {
                matches(text.toString(), DOCUMENT);
                evaluated++;
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageStartingWith("where, at character ");
            }
        }
        assertThat(evaluated).isPositive();
    }

    private static void assertRefused(String text, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Expression.parse(text))
                .withMessageContaining(cause);
    }

    private boolean matches(String text, String payload) {
        return conditions.acquire(Expression.parse(text)).matches(message(payload));
    }

    private static InternalMessage message(String payload) {
        List<UserProperty> headers = List.of(
                new UserProperty("region", "us"),
                new UserProperty("region", "eu"),
                new UserProperty("urgent", "true"),
                new UserProperty("trace.level", "10"));
        byte[] properties = new MessageProperties(false, null, null, null, headers).encode();
        return new InternalMessage(
                "t", new byte[] {'t'}, payload.getBytes(UTF_8), 0, false, properties, InternalMessage.NEVER_EXPIRES);
    }
}
