package io.skipcast.server.admin;

import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** Serves the console, whose files lie in the folder {@code console} beside this class. */
final class ConsolePages {
    /** Stricter than the port's own policy. With trusted types the browser refuses to make markup of any string. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private ConsolePages() {}

    static void addTo(Router router) {
        router.get("/").blockingHandler(context -> send(context, "index", "html"), false);
        router.getWithRegex("/console/(?<name>[a-z]+)\\.(?<extension>js|css|svg)")
                .blockingHandler(
                        context -> send(context, context.pathParam("name"), context.pathParam("extension")), false);
    }

    private static void send(RoutingContext context, String name, String extension) {
        try (InputStream in = ConsolePages.class.getResourceAsStream("console/" + name + "." + extension)) {
            if (in == null) {
                throw new Refusal(404, "the console has no such file");
            }
            context.response()
                    .putHeader("Content-Type", TYPES.get(extension) + "; charset=utf-8")
                    .putHeader("Content-Security-Policy", POLICY)
                    .end(Buffer.buffer(in.readAllBytes()));
        } catch (IOException e) {
            context.fail(e);
        }
    }
}
