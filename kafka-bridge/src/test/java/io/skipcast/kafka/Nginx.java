package io.skipcast.kafka;

import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real nginx on loopback with its default settings, which serves an empty page and passes the rest to two brokers in turn. */
record Nginx(Process process, int port) implements AutoCloseable {
    private static final String CONFIG = """
            daemon off;
            master_process off;
            pid nginx.pid;
            error_log stderr;
            events {}
            http {
              access_log off;
              client_body_temp_path body;
              proxy_temp_path proxy;
              fastcgi_temp_path fastcgi;
              uwsgi_temp_path uwsgi;
              scgi_temp_path scgi;
              upstream skipcast { server 127.0.0.1:%d; server 127.0.0.1:%d; }
              server {
                listen 127.0.0.1:%d;
                location = / { default_type text/html; return 200 "<body>page"; }
                location / { proxy_pass http://skipcast; }
              }
            }
            """;

    static Nginx start(Path folder, int firstBroker, int secondBroker) throws IOException {
        String program = Programs.require("nginx").toString();
        int port = TestCluster.freePort();
        Files.writeString(folder.resolve("nginx.conf"), CONFIG.formatted(firstBroker, secondBroker, port));
        Path log = folder.resolve("nginx.log");
        Process process = new ProcessBuilder(program, "-p", folder.toString(), "-c", "nginx.conf")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        // It writes this file once it listens.
        Rig.await().until(() -> !process.isAlive() || Files.exists(folder.resolve("nginx.pid")));
        if (!process.isAlive()) {
            throw new AssertionError("nginx did not start: " + Files.readString(log));
        }
        return new Nginx(process, port);
    }

    String url(String target) {
        return "http://127.0.0.1:" + port + target;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
