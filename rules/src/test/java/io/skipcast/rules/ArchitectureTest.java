package io.skipcast.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.plugin.Sink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArchitectureTest {
    /** A rule, and a class that breaks it: its package below io.skipcast, and its one member. */
    private record Offence(Rule rule, String inPackage, String member) {}

    private static final List<Offence> OFFENCES = List.of(
            new Offence(Rule.SKIP_GRAPH_NEEDS_ONLY_THE_JDK, "skipgraph", "org.slf4j.Logger log;"),
            new Offence(Rule.ELECTION_NEEDS_ONLY_THE_JDK, "election", "io.skipcast.skipgraph.Key key;"),
            new Offence(Rule.PLACEMENT_NEEDS_ONLY_THE_JDK, "placement", "io.skipcast.broker.Qos qos;"),
            new Offence(
                    Rule.BROKER_USES_ONLY_WHAT_LIES_BELOW,
                    "broker.internal.lifecycle",
                    "io.skipcast.kafka.KafkaBridge bridge;"),
            new Offence(Rule.KAFKA_BRIDGE_USES_ONLY_THE_API, "kafka", "io.skipcast.broker.internal.config.Keys keys;"),
            new Offence(
                    Rule.SCHEMA_REGISTRY_USES_ONLY_THE_API_AND_THE_BRIDGE,
                    "registry",
                    "io.skipcast.broker.internal.config.Keys keys;"),
            new Offence(Rule.STARTER_USES_ONLY_THE_API, "spring", "io.skipcast.broker.internal.config.Keys keys;"),
            new Offence(Rule.CLIENT_USES_NO_OTHER_MODULE, "client", "io.skipcast.broker.Qos qos;"),
            new Offence(Rule.SERVER_USES_ONLY_WHAT_LIES_BELOW, "server", "io.skipcast.localkafka.LocalKafka kafka;"),
            new Offence(Rule.PACKAGES_HAVE_NO_CYCLES, "broker", "io.skipcast.broker.plugin.Sink sink;"),
            new Offence(Rule.STATE_MACHINES_HAVE_NO_THREAD, "election", "Thread thread;"),
            new Offence(
                    Rule.STATE_MACHINES_HAVE_NO_THREAD,
                    "placement",
                    "Object all = java.util.List.of().parallelStream();"),
            new Offence(Rule.STATE_MACHINES_HAVE_NO_SOCKET_OR_FILE, "node.storage", "java.net.Socket socket;"),
            new Offence(Rule.STATE_MACHINES_HAVE_NO_CLOCK, "skipgraph", "Object now = java.time.Instant.now();"),
            new Offence(Rule.STATE_MACHINES_HAVE_NO_CLOCK, "node", "Runnable clock = System::nanoTime;"),
            new Offence(
                    Rule.STATE_MACHINES_HAVE_NO_UNSEEDED_RANDOM,
                    "skipgraph",
                    "Object random = new java.util.Random();"),
            new Offence(Rule.STATE_MACHINES_HAVE_NO_UNSEEDED_RANDOM, "placement", "double random = Math.random();"),
            new Offence(Rule.VERTX_INTERNALS_ARE_IN_ONE_CLASS, "server", "io.vertx.core.internal.VertxInternal vertx;"),
            new Offence(
                    Rule.HAZELCAST_IS_IN_ONE_PACKAGE,
                    "broker.internal.lifecycle",
                    "com.hazelcast.config.Config config;"),
            new Offence(
                    Rule.API_SHOWS_NO_INTERNAL_TYPE,
                    "broker",
                    "public java.util.List<io.netty.buffer.ByteBuf> buffers;"),
            new Offence(
                    Rule.API_SHOWS_NO_INTERNAL_TYPE,
                    "broker.plugin",
                    "public io.skipcast.broker.internal.config.Keys keys;"));

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.skipcast");

    @ParameterizedTest
    @EnumSource
    void holds(Rule rule) {
        rule.check.check(PRODUCT);
    }

    @Test
    void everyRuleCanFail(@TempDir Path folder) throws IOException {
        assertThat(OFFENCES).extracting(Offence::rule).contains(Rule.values());
        List<String> arguments = new ArrayList<>(List.of("-proc:none"));
        for (Offence offence : OFFENCES) {
            String source =
                    "package io.skipcast.%s; class Offender { %s }".formatted(offence.inPackage, offence.member);
            arguments.add(Files.writeString(
                            folder.resolve(OFFENCES.indexOf(offence) + ".java"),
                            source.replace("Offender", nameOf(offence)))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        for (Offence offence : OFFENCES) {
            // Sink extends Plugin, which is the way back for the cycle.
            JavaClasses classes = new ClassFileImporter()
                    .importUrls(List.of(
                            folder.resolve(nameOf(offence) + ".class").toUri().toURL(),
                            Sink.class.getResource("Sink.class"),
                            Plugin.class.getResource("Plugin.class")));
            assertThat(offence.rule.check.evaluate(classes).getFailureReport().toString())
                    .as("%s", offence)
                    .contains(nameOf(offence));
        }
    }

    private static String nameOf(Offence offence) {
        return "Offender" + OFFENCES.indexOf(offence);
    }
}
