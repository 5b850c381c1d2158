package io.skipcast.broker.internal.security.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.TopicLevel;
import io.skipcast.node.model.Topics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileFormatsTest {
    /** Both were written by mosquitto_passwd. */
    private static final String PBKDF2_OF_B =
            "$7$101$xmVuZDkVg31Z3EXC$VGOU0+B8xKmpQi4Kn73cqhD/CA4NjElxilp5sFKk8v7Z80bPg3iWOuTUrgph7pUZswQG9KvrgGCtDdwGItjFcA==";

    private static final String SHA512_OF_D =
            "$6$lOCO3COQOmnFPSUp$/BaJK0onGulxBX/Uj3ZkoJDj6Awz9Y3LrmLBKbKj58ZXW/ln/J7DaXxYW63+EWH76wWtOkdxsdOyHN//5rHb0Q==";

    @Test
    void readsBothOfMosquittosHashesHoweverTheLinesAreSpaced() {
        PasswordFile file = PasswordFile.parse("# staff\r\n\r\n a : " + PBKDF2_OF_B + " \r\nc d:" + SHA512_OF_D);

        assertThat(file.users()).containsExactly("a", "c d");
        for (String password : List.of("b", "d", "", "B")) {
            assertThat(file.hashOf("a").matches(password.getBytes(UTF_8))).isEqualTo(password.equals("b"));
            assertThat(file.hashOf("c d").matches(password.getBytes(UTF_8))).isEqualTo(password.equals("d"));
        }
    }

    @Test
    void passwordsThatAreNotTextStayApart() {
        PasswordHash hash =
                PasswordHash.parse(PasswordHash.of(new byte[] {-1}, 3).encode());

        assertThat(hash.matches(new byte[] {-1})).isTrue();
        assertThat(hash.matches(new byte[] {-2})).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter2",
                "a:hunter2",
                "a:",
                ":hunter2",
                "a:$6$AAAA$AAAA",
                "a:$7$0$AAAA$AAAA",
                "a:$6$!$!",
                "a:$argon2id$v=19$x"
            })
    void aBadPasswordLineIsNamedButNeverShown(String line) {
        assertThatThrownBy(() -> PasswordFile.parse("\n" + line))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("line 2: ")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "topic",
                "user",
                "allow a",
                "topic raed a",
                "topic deny\u00a0a",
                "user a\0",
                "topic read a/#/b",
                "pattern a+",
                "topic read a # why"
            })
    void aBadAclLineIsNamed(String line) {
        assertThatThrownBy(() -> AclFile.parse("\n" + line))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("line 2: ");
    }

    @Test
    void anAclReadsTheSameWithTabsCapitalsAndWindowsLineEnds() {
        TopicRights rights = AclFile.parse("  # note\r\nUser\tAnn Lee \r\n\tTOPIC  Read\tfirst floor/+ \r\n")
                .rightsOf("id", "Ann Lee");

        assertThat(rights.mayRead("first floor/1")).isTrue();
        assertThat(rights.mayWrite("first floor/1")).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"+,d/bob/x", "'#',d/bob/x", "bob/x,d/bob/x/y", "$SYS,$SYS/x", "%u,d/ann/x", "%c,d/ann/x", "$0,d/%c/x"})
    void noNameWidensAPattern(String name, String foreignTopic) {
        for (String placeholder : List.of("%c", "%u")) {
            AclFile acl = AclFile.parse("pattern d/X/#\npattern X/#".replace("X", placeholder));
            TopicRights rights = placeholder.equals("%c") ? acl.rightsOf(name, "ann") : acl.rightsOf("ann", name);

            assertThat(rights.mayRead(foreignTopic)).isFalse();
            assertThat(rights.mayWrite(foreignTopic)).isFalse();
            assertThat(acl.rightsOf("ann", "ann").mayWrite("d/ann/x")).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+", "#", "a/b"})
    void noNameShakesOffADenial(String clientId) {
        AclFile acl = AclFile.parse("pattern d/#\npattern deny d/%c/key\npattern deny d/master");

        assertThat(acl.rightsOf(clientId, "").mayRead("d/" + TopicLevel.encode(clientId) + "/key"))
                .isFalse();
        assertThat(acl.rightsOf(clientId, "").mayRead("d/master")).isFalse();
    }

    @Test
    void overlapAndCoverAgreeWithMatchingEveryTopic() {
        List<String> topics = paths(4, "a", "b", "c", "$a", "");
        List<String> filters = paths(3, "a", "b", "$a", "+", "#").stream()
                .filter(filter -> Topics.filterProblem(filter) == null)
                .toList();
        Map<String, Set<String>> matched = new HashMap<>();
        filters.forEach(filter -> matched.put(
                filter,
                topics.stream().filter(topic -> Topics.matches(filter, topic)).collect(Collectors.toSet())));
        for (String rule : filters) {
            FilterSet set = FilterSet.of(Stream.of(rule));
            for (String asked : filters) {
                boolean overlaps = !Collections.disjoint(matched.get(rule), matched.get(asked));
                boolean covers = matched.get(rule).containsAll(matched.get(asked));
                assertThat(set.overlaps(asked))
                        .as("%s overlaps %s", rule, asked)
                        .isEqualTo(overlaps);
                assertThat(set.covers(asked)).as("%s covers %s", rule, asked).isEqualTo(covers);
            }
        }
    }

    private static List<String> paths(int depth, String... levels) {
        List<String> paths = new ArrayList<>(List.of(levels));
        if (depth > 1) {
            paths(depth - 1, levels)
                    .forEach(parent -> Stream.of(levels).forEach(level -> paths.add(parent + "/" + level)));
        }
        return paths;
    }

    @Test
    void everyNameGetsItsOwnLevelAndNoOther() {
        List<String> names =
                List.of("cat+shop@example.com", "cat%2Bshop@example.com", "a/b", "a%2Fb", "a", "#", "$a", "%24a");
        AclFile acl = AclFile.parse("pattern read users/%u/#\npattern read news");
        for (String name : names) {
            TopicRights rights = acl.rightsOf("id", name);
            assertThat(names)
                    .filteredOn(owner -> rights.mayRead("users/" + TopicLevel.encode(owner) + "/orders"))
                    .containsExactly(name);
            assertThat(rights.mayRead("news")).isTrue();
        }
    }
}
