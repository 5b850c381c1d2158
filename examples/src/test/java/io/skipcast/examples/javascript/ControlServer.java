package io.skipcast.examples.javascript;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Does to the cluster what the scenarios ask over HTTP, and serves Chromium its page. */
final class ControlServer implements AutoCloseable {
    private final KafkaCluster cluster;
    private final Path bundle;
    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Node and Chromium share the one crash. */
    private final CyclicBarrier crash;

    ControlServer(KafkaCluster cluster, Path bundle) throws IOException {
        this.cluster = cluster;
        this.bundle = bundle;
        crash = new CyclicBarrier(2, cluster::killVictim);
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        QueryStringDecoder request = new QueryStringDecoder(exchange.getRequestURI());
        int status = 200;
        String answer;
        try {
            answer = answer(
                    request.path(), name -> request.parameters().get(name).get(0));
        } catch (Exception e) {
            status = 500;
            answer = e.toString();
        }
        try (exchange) {
            exchange.getResponseHeaders()
                    .set("Content-Type", request.path().endsWith(".js") ? "text/javascript" : "text/html");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
        }
    }

    private String answer(String path, UnaryOperator<String> query) throws Exception {
        switch (path) {
            case "/write" ->
                write(
                        query.apply("topic"),
                        query.apply("key"),
                        Integer.parseInt(query.apply("first")),
                        Integer.parseInt(query.apply("end")));
            case "/delete-records" -> deleteRecords(query.apply("topic"), Long.parseLong(query.apply("before")));

            case "/crash" -> crash.await(1, TimeUnit.MINUTES);
            default -> {
                return read(path, query);
            }
        }
        return "done";
    }

    private String read(String path, UnaryOperator<String> query) throws Exception {
        return switch (path) {
            case "/" -> "<!doctype html><meta charset=utf-8><h1>Scenarios</h1>";
            case "/bundle.js" -> Files.readString(bundle);
            case "/url" -> cluster.url(query.apply("broker"));
            case "/token" -> token(query.apply("user"), Long.parseLong(query.apply("seconds")), query.apply("filter"));
            case "/left" -> Boolean.toString(cluster.unsubscribedClients.contains(query.apply("client")));
            default -> throw new IllegalArgumentException(path);
        };
    }

    private void write(String topic, String key, int first, int end) {
        for (int number = first; number < end; number++) {
            cluster.producer.send(new ProducerRecord<>(topic, key, Integer.toString(number)));
        }
        cluster.producer.flush();
    }

    private void deleteRecords(String topic, long before) throws Exception {
        try (Admin admin = cluster.kafka.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before)))
                    .all()
                    .get();
        }
    }

    private static String token(String user, long seconds, String filter) throws GeneralSecurityException {
        JsonArray rights = JsonArray.of(JsonObject.of("permission", "allow", "action", "all", "topic", filter));
        JsonObject claims = JsonObject.of("sub", user, "exp", Instant.now().getEpochSecond() + seconds, "acl", rights);
        String signed = encode("{\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + encode(claims.encode().getBytes(UTF_8));
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(KafkaCluster.SECRET.getBytes(UTF_8), mac.getAlgorithm()));
        return signed + "." + encode(mac.doFinal(signed.getBytes(UTF_8)));
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
