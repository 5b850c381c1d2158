package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives tests a {@link Rig} on the one real Kafka that they all share. It also listens with SASL over TLS. */
final class SharedKafka implements ParameterResolver {
    static final String PASSWORD = "correct-horse-battery";
    static final String STORE_PASSWORD = "staple-of-the-store";

    private record Running(LocalKafka kafka, Path directory) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            kafka.close();
            Utils.delete(directory.toFile());
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Rig.class;
    }

    @Override
    public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext.Namespace namespace = ExtensionContext.Namespace.create(SharedKafka.class);
        Running running = context.getRoot()
                .getStore(namespace)
                .getOrComputeIfAbsent(Running.class, type -> start(), Running.class);
        Rig rig = new Rig(running.kafka().start(), running.directory().resolve("keys.p12"));
        context.getStore(namespace).put(Rig.class, rig);
        return rig;
    }

    private static Running start() {
        try {
            Path directory = Files.createTempDirectory("skipcast-kafka");
            Path keys = directory.resolve("keys.p12");
            makeKeyStore(keys);
            LocalKafka kafka = new LocalKafka(directory)
                    .listener("SASL_SSL")
                    .set("sasl.enabled.mechanisms", "PLAIN")
                    .set("listener.name.sasl_ssl.plain.sasl.jaas.config", login("user_bridge=\"" + PASSWORD + "\""))
                    .set("ssl.keystore.location", keys.toString())
                    .set("ssl.keystore.password", STORE_PASSWORD);
            return new Running(kafka, directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String login(String options) {
        return "org.apache.kafka.common.security.plain.PlainLoginModule required " + options + ";";
    }

    private static void makeKeyStore(Path file) throws IOException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command =
                new ArrayList<>(List.of(keytool, "-keystore", file.toString(), "-storepass", STORE_PASSWORD));
        command.addAll(List.of("-genkeypair -keyalg EC -dname CN=kafka -ext SAN=ip:127.0.0.1".split(" ")));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }
}
