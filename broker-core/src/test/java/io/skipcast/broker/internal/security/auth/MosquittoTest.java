package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Asks a real Mosquitto and a broker the same questions, on the same files. */
class MosquittoTest extends SecuredBrokerCase {
    private static final String RULES = """
            # Anonymous clients
            topic read public/#
            topic read end

            user ann
            topic readwrite home/+/light
            topic deny home/cellar/#
            topic write first floor/door
            topic read $app/status

            user bob
            topic read #
            topic deny home/#
            topic write public/news

            user ann
            topic end

            user root
            topic #
            topic $app/#

            user zoë
            topic read end

            pattern readwrite devices/%c/#
            pattern write users/%u/in
            pattern read users/%u-%c
            pattern deny devices/%c/key
            pattern deny public/hidden
            """;

    private static final List<String> TOPICS = List.of(
            "public",
            "public/news",
            "public/hidden",
            "home/hall/light",
            "home/cellar/light",
            "home//light",
            "home/hall/light/x",
            "first floor/door",
            "$app/status",
            "$app/other",
            "devices/one",
            "devices/one/data",
            "devices/one/key",
            "devices/two/data",
            "users/ann/in",
            "users/bob/in",
            "users//in",
            "users/ann-one",
            "other");

    @Test
    void bothGiveTheSameAnswers() throws Exception {
        Path mosquitto = Programs.require("mosquitto");
        Path passwords = site.write(PASSWORDS, "");
        addUser(passwords, "sha512", "ann");
        addUser(passwords, "sha512-pbkdf2", "bob");
        addUser(passwords, "sha512-pbkdf2", "zoe");
        String all = Files.readString(passwords) + "# The rest is our own hashing\n"
                + SecuredBroker.passwords("root", "zoë") + SecuredBroker.entry("zoe", "second");
        site.file(PASSWORDS, all)
                .file(ACL, RULES)
                .set("auth.allow-anonymous", "true")
                .start();

        int port = TestCluster.freePort();
        Path config = site.write(
                "mosquitto.conf", """
                listener %d 127.0.0.1
                user %s
                allow_anonymous true
                set_tcp_nodelay true
                password_file %s
                acl_file %s
                """.formatted(port, System.getProperty("user.name"), passwords, folder.resolve(ACL)));
        Process peer = new ProcessBuilder(mosquitto.toString(), "-c", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("mosquitto.log").toFile())
                .start();
        try {
            soon().ignoreExceptions().untilAsserted(() -> RawClient.open(port).close());
            List<String> expected = answers(port);

            assertThat(expected)
                    .contains(
                            "ann/ann-secret gets in",
                            "zoë/zoë-secret gets in",
                            "ann as one writes home/hall/light",
                            "bob as one reads other");
            assertThat(expected).doesNotContain("ann/wrong gets in", "ann as one writes home/cellar/light");
            assertThat(answers(site.port())).containsExactlyInAnyOrderElementsOf(expected);
        } finally {
            peer.destroyForcibly().waitFor();
        }
    }

    private static List<String> answers(int port) {
        List<String> answers = new ArrayList<>();
        for (String user : List.of("ann", "Ann", "bob", "zoe", "zoë", "eve")) {
            for (String password : List.of(user + "-secret", "second", "wrong", "")) {
                try (RawClient client = RawClient.open(port)) {
                    if (client.attempt(as("", "").login(user, password)).code() == 0) {
                        answers.add(user + "/" + password + " gets in");
                    }
                }
            }
        }
        try (RawClient root = RawClient.open(port).connect(as("root", "root"))) {
            TOPICS.forEach(topic -> assertThat(
                            tryPublish(root, post(topic, "retained " + topic).retained()))
                    .isLessThan(0x80));
            for (String user : List.of("", "ann", "bob", "zoë")) {
                for (String clientId : List.of("one", "two")) {
                    try (RawClient client = RawClient.open(port).connect(as(user, clientId))) {
                        rightsOf(client, root).forEach(right -> answers.add(user + " as " + clientId + " " + right));
                        client.disconnect();
                    }
                }
            }
        }
        return answers;
    }

    private static List<String> rightsOf(RawClient client, RawClient root) {
        List<String> rights = new ArrayList<>();
        TOPICS.stream()
                .filter(topic -> tryPublish(client, post(topic, "")) < 0x80)
                .forEach(topic -> rights.add("writes " + topic));
        client.trySubscribe(new Properties(), 1, "#", "$app/#");
        TOPICS.forEach(topic -> tryPublish(root, post(topic, topic)));
        tryPublish(root, post("end", "end"));
        client.receiveUntil("end").forEach(text -> rights.add("reads " + text));
        return rights;
    }

    private static void addUser(Path file, String hash, String user) throws Exception {
        String tool = Programs.require("mosquitto_passwd").toString();
        assertThat(new ProcessBuilder(tool, "-H", hash, "-b", file.toString(), user, user + "-secret")
                        .start()
                        .waitFor())
                .isZero();
    }
}
