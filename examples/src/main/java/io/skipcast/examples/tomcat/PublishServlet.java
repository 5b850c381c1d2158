package io.skipcast.examples.tomcat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** {@code PUT /topics/TOPIC} retains the request's body on that topic, and answers once it is stored. */
public final class PublishServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final int MAX_BODY_BYTES = 64 * 1024;

    @Override
    protected void doPut(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Broker broker = (Broker) getServletContext().getAttribute(BrokerListener.ATTRIBUTE);
        String topic = Objects.requireNonNullElse(request.getPathInfo(), "/").substring(1);
        byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            response.sendError(
                    HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE, "the limit is " + MAX_BODY_BYTES + " bytes");
            return;
        }
        try {
            Message message = Message.builder(topic)
                    .payload(body)
                    .qos(Qos.AT_LEAST_ONCE)
                    .retain(true)
                    .build();
            broker.publish(message).toCompletableFuture().join();
            response.setStatus(HttpServletResponse.SC_NO_CONTENT);
        } catch (IllegalArgumentException e) {
            response.sendError(HttpServletResponse.SC_BAD_REQUEST, e.getMessage());
        } catch (CompletionException e) {
            response.sendError(HttpServletResponse.SC_SERVICE_UNAVAILABLE, e.getMessage());
        }
    }
}
