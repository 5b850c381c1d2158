package io.skipcast.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skipcast.broker.testing.Chromium;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;

/** An operator's eyes, keyboard and finger on the console. */
record ConsolePage(Chromium browser) {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final int PHONE_WIDTH = 390;

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE).pollInSameThread().untilAsserted(assertion);
    }

    /** Waits for the words, with any run of spaces, lines or cells as one space. */
    void awaitWords(String selector, String... words) {
        eventually(() -> assertThat(words(selector))
                .as("%s %s", selector, browser.errors())
                .contains(words));
    }

    String words(String selector) {
        return browser.text(selector).replaceAll("\\s+", " ").strip();
    }

    int count(String selector) {
        return (Integer) browser.evaluate("document.querySelectorAll(" + Json.encode(selector) + ").length");
    }

    void awaitCount(String selector, int expected) {
        eventually(() -> assertThat(count(selector)).as(selector).isEqualTo(expected));
    }

    boolean isTrue(String expression) {
        return Boolean.TRUE.equals(browser.evaluate(expression));
    }

    void awaitTrue(String expression) {
        await(expression).atMost(PATIENCE).pollInSameThread().until(() -> isTrue(expression));
    }

    /** A new page, even where only the fragment differs from the last. */
    void open(Object url) {
        browser.open("about:blank");
        browser.open(url.toString());
    }

    void reload() {
        open(browser.evaluate("location.href"));
    }

    void lookUp(String topic) {
        press("/", "/", 191);
        browser.call("Input.insertText", JsonObject.of("text", topic));
        pressEnter();
    }

    void signIn(String token) {
        browser.type("#token", token);
        pressEnter();
    }

    void pressEnter() {
        press("Enter", "\r", 13);
    }

    void press(String key, String text, int code) {
        JsonObject event = JsonObject.of("key", key, "text", text, "windowsVirtualKeyCode", code);
        browser.call("Input.dispatchKeyEvent", event.put("type", "keyDown"));
        browser.call("Input.dispatchKeyEvent", event.put("type", "keyUp"));
    }

    /** Touches the middle of an element, which reaches it only if it is in sight. */
    void tap(String selector) {
        awaitCount(selector, 1);
        JsonObject point = (JsonObject) browser.evaluate("""
                (element => {
                  element.scrollIntoView({ block: 'center' });
                  const { x, y, width, height } = element.getBoundingClientRect();
                  return { x: x + width / 2, y: y + height / 2 };
                })(document.querySelector(%s))""".formatted(Json.encode(selector)));
        browser.call("Input.dispatchTouchEvent", JsonObject.of("type", "touchStart", "touchPoints", List.of(point)));
        browser.call("Input.dispatchTouchEvent", JsonObject.of("type", "touchEnd", "touchPoints", List.of()));
    }

    /** Nothing makes the page or a table scroll sideways, and no name runs out of its panel. */
    void assertFitsThePhone() {
        awaitTrue("document.documentElement.scrollWidth <= " + PHONE_WIDTH);
        assertThat(browser.evaluate("""
                        [...document.querySelectorAll('.name, table')]
                          .filter(each => each.getBoundingClientRect().right > each.closest('.panel').getBoundingClientRect().right)
                          .map(each => each.closest('.panel').id).join()""")).isEqualTo("");
    }

    void useDesktop() {
        resize(1440, 1276, false);
    }

    void usePhone(int height) {
        resize(PHONE_WIDTH, height, true);
    }

    void prefer(String scheme) {
        browser.call(
                "Emulation.setEmulatedMedia",
                JsonObject.of(
                        "features", JsonArray.of(JsonObject.of("name", "prefers-color-scheme", "value", scheme))));
    }

    private void resize(int width, int height, boolean touch) {
        browser.call(
                "Emulation.setDeviceMetricsOverride",
                JsonObject.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        browser.call("Emulation.setTouchEmulationEnabled", JsonObject.of("enabled", touch));
    }
}
