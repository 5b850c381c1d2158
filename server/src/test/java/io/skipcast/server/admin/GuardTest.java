package io.skipcast.server.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.ConfigException;
import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Http;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardTest {
    /** A changing request that does no harm: past the guard, it is answered with 404. */
    private static final String CHANGE = "POST /api/v1/client/disconnect?id=nobody";

    private static Embedded open;
    private static Embedded locked;

    @BeforeAll
    static void start() {
        open = Embedded.start(null, builder -> {});
        locked = Embedded.start("s3cret", builder -> {});
    }

    @AfterAll
    static void stop() {
        open.close();
        locked.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1"})
    void beyondLoopbackATokenIsRequired(String bind) {
        assertThatThrownBy(() -> new AdminOptions(bind, 0, null))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("admin.token-file");
        assertThat(new AdminOptions(bind, 0, "s3cret").toString()).doesNotContain("s3cret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /console/../metrics",
                "GET /metrics",
                "GET /api/v1/cluster",
                "GET /health/../api/v1/cluster",
                CHANGE
            })
    void aTokenGuardsAllButTheProbesAndTheConsolesFiles(String request) throws IOException {
        for (String header :
                List.of("X: y", "Authorization: Bearer s3cre", "Authorization: Bearer", "Authorization: Basic !")) {
            assertThat(locked.send(request, header).status()).as(header).isEqualTo(401);
        }
        assertThat(locked.send(request, "Authorization: bearer s3cret", "Host: broker.example")
                        .status())
                .isIn(200, 404);
        assertThat(locked.send(request, basic()).status()).isIn(200, 404);
    }

    @Test
    void aBrowserIsAskedForAPasswordExceptOnBehalfOfTheConsole() throws IOException {
        assertThat(locked.send("GET /").status()).isEqualTo(200);
        assertThat(locked.send("GET /metrics").head()).contains(" 401 ", "Basic realm");
        assertThat(locked.send("GET /api/v1/cluster", "X-Requested-With: console")
                        .head())
                .contains(" 401 ", "Bearer realm");
    }

    @Test
    void probesNeedNoTokenAndMayUseAnyName() throws IOException {
        for (Embedded node : List.of(open, locked)) {
            assertThat(node.send("GET /health/live", "Host: broker.example").status())
                    .isEqualTo(200);
            assertThat(node.send("GET /health/ready", "Host: broker.example").status())
                    .isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:9, 200",
        "127.0.0.1, 200",
        "[::1]:9, 200",
        "rebound.example:9, 403",
        "localhost.rebound.example, 403",
        "127.0.0.1.rebound.example, 403"
    })
    void withoutATokenOnlyLoopbackNamesAreAnswered(String host, int status) throws IOException {
        assertThat(open.send("GET /api/v1/clients", "Host: " + host).status()).isEqualTo(status);
        assertThat(open.send(CHANGE, "Host: " + host, "Origin: http://" + host, "Sec-Fetch-Site: same-origin")
                        .status())
                .isEqualTo(status == 200 ? 404 : 403);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Origin: https://other.example",
                "Origin: http://127.0.0.1:9",
                "Origin: null",
                "Sec-Fetch-Site: cross-site",
                "Sec-Fetch-Site: same-site"
            })
    void anotherOriginChangesNothingEvenWithTheBrowsersPassword(String header) throws IOException {
        assertThat(open.send(CHANGE, header).status()).isEqualTo(403);
        assertThat(locked.send(CHANGE, header, basic()).status()).isEqualTo(403);
    }

    @Test
    void theConsolesOwnOriginMayChangeThingsAndNoPageMayFrameIt() throws IOException {
        Http answer = open.send(CHANGE, "Origin: " + open.admin().url());
        assertThat(answer.status()).isEqualTo(404);
        assertThat(answer.head()).contains("frame-ancestors 'none'").doesNotContainIgnoringCase("access-control");
    }

    private static String basic() {
        return "Authorization: Basic "
                + Base64.getEncoder().encodeToString("me:s3cret".getBytes(StandardCharsets.UTF_8));
    }
}
