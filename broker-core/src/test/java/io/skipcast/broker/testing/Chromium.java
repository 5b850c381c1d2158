package io.skipcast.broker.testing;

import static org.awaitility.Awaitility.await;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** One page in a real headless Chromium, driven over its DevTools protocol. It reaches no host but 127.0.0.1. */
public final class Chromium implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final List<String> FLAGS = List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--no-first-run",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--remote-debugging-port=0",
            "--window-size=1280,900");

    private final Process process;
    private final Map<Integer, CompletableFuture<JsonObject>> answers = new ConcurrentHashMap<>();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private WebSocket socket;
    private String session;
    private int lastId;

    private Chromium(Process process) {
        this.process = process;
    }

    /** Starts a browser with its profile in an empty directory. Without one installed, see {@link Programs#require}. */
    public static Chromium start(Path profile) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Programs.require("chromium", "chromium-browser", "google-chrome")
                .toString());
        command.addAll(FLAGS);
        command.add("--user-data-dir=" + profile);
        if ("root".equals(System.getProperty("user.name"))) {
            // It will not start as root otherwise.
            command.add("--no-sandbox");
        }
        Chromium browser = new Chromium(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(profile.resolve("output.log").toFile())
                .start());
        try {
            browser.attach(profile);
            return browser;
        } catch (IOException | RuntimeException | Error e) {
            browser.close();
            throw e;
        }
    }

    /** Goes to a page. Its scripts may not have run yet: wait for what they show. */
    public void open(String url) {
        String error = call("Page.navigate", JsonObject.of("url", url)).getString("errorText");
        if (error != null) {
            throw new AssertionError("cannot open " + url + ": " + error);
        }
    }

    /** The value of a JavaScript expression, or of the promise that it gives. */
    public Object evaluate(String expression) {
        JsonObject outcome = call(
                "Runtime.evaluate",
                JsonObject.of("expression", expression, "returnByValue", true, "awaitPromise", true));
        if (outcome.containsKey("exceptionDetails")) {
            throw new AssertionError(expression + " threw " + outcome.getJsonObject("result"));
        }
        return outcome.getJsonObject("result").getValue("value");
    }

    /** The text of the first element that a CSS selector finds, or "" if it finds none. */
    public String text(String selector) {
        return (String) evaluate("document.querySelector(" + Json.encode(selector) + ")?.innerText ?? ''");
    }

    /** Waits until that text contains the words. */
    public void awaitText(String selector, String words) {
        await().atMost(PATIENCE).pollInSameThread().untilAsserted(() -> {
            String shown = text(selector);
            if (!shown.contains(words)) {
                throw new AssertionError(
                        selector + " shows \"" + shown + "\", not \"" + words + "\"; errors: " + errors);
            }
        });
    }

    public void click(String selector) {
        evaluate("document.querySelector(" + Json.encode(selector) + ").click()");
    }

    /** Replaces the content of a field, as typing would. */
    public void type(String selector, String text) {
        evaluate(
                "(field => { field.focus(); field.select(); })(document.querySelector(" + Json.encode(selector) + "))");
        call("Input.insertText", JsonObject.of("text", text));
    }

    public void screenshot(Path png) throws IOException {
        String data = call("Page.captureScreenshot", new JsonObject()).getString("data");
        Files.write(png, Base64.getDecoder().decode(data));
    }

    /** The exceptions that the page's scripts did not catch, and its breaches of a content security policy. */
    public List<String> errors() {
        return List.copyOf(errors);
    }

    /** Sends any DevTools command, and gives its result. */
    public synchronized JsonObject call(String method, JsonObject params) {
        JsonObject request = JsonObject.of("id", ++lastId, "method", method, "params", params);
        if (session != null) {
            request.put("sessionId", session);
        }
        CompletableFuture<JsonObject> pending = new CompletableFuture<>();
        answers.put(lastId, pending);
        socket.sendText(request.encode(), true).join();
        JsonObject answer =
                pending.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        if (answer.containsKey("error")) {
            throw new AssertionError(method + " failed: " + answer.getValue("error"));
        }
        return answer.getJsonObject("result");
    }

    /** Returns once no process of the browser can write to the profile. */
    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
        // An orphan that nobody reaps stays "alive", but has no command any more.
        await().atMost(PATIENCE)
                .until(() -> children.stream()
                        .allMatch(child -> child.info().command().isEmpty()));
        if (socket != null) {
            socket.abort();
        }
    }

    private void attach(Path profile) throws IOException {
        Path portFile = profile.resolve("DevToolsActivePort");
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive()
                        || (Files.exists(portFile)
                                && Files.readAllLines(portFile).size() == 2));
        if (!process.isAlive()) {
            throw new AssertionError("Chromium did not start: " + Files.readString(profile.resolve("output.log")));
        }
        URI endpoint = URI.create("ws://127.0.0.1:" + String.join("", Files.readAllLines(portFile)));
        socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(endpoint, new Reader())
                .join();
        String page =
                call("Target.createTarget", JsonObject.of("url", "about:blank")).getString("targetId");
        session = call("Target.attachToTarget", JsonObject.of("targetId", page, "flatten", true))
                .getString("sessionId");
        call("Runtime.enable", new JsonObject());
        call("Log.enable", new JsonObject());
    }

    private final class Reader implements WebSocket.Listener {
        private final StringBuilder parts = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            parts.append(part);
            if (last) {
                read(new JsonObject(parts.toString()));
                parts.setLength(0);
            }
            from.request(1);
            return null;
        }

        private void read(JsonObject message) {
            String event = message.getString("method", "");
            JsonObject params = message.getJsonObject("params");
            if (message.containsKey("id")) {
                answers.remove(message.getInteger("id")).complete(message);
            } else if (event.equals("Runtime.exceptionThrown")) {
                errors.add(params.getJsonObject("exceptionDetails").encode());
            } else if (event.equals("Log.entryAdded")
                    && "security".equals(params.getJsonObject("entry").getString("source"))) {
                errors.add(params.getJsonObject("entry").getString("text"));
            }
        }
    }
}
