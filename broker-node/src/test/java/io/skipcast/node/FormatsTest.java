package io.skipcast.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.skipcast.node.admin.BackupPart;
import io.skipcast.node.codec.Records;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.wire.WireWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Pins the shape of every record that is sent or stored, in {@code src/test/resources/formats}. A component that is added
 * at the end of a record needs only its new pin. Any other change needs a new link version, or a new data directory
 * version with a migration, before the pin may follow it.
 */
class FormatsTest {
    private static final String NODE = "io.skipcast.node.";

    @Test
    void theLinkProtocolIsUnchanged() throws Exception {
        List<String> lines = new ArrayList<>();
        LinkFuzzer.newNode()
                .protocol()
                .forEach((tag, types) ->
                        lines.add(tag + " " + Records.shape(types.get(0)) + " -> " + Records.shape(types.get(1))));
        for (String name :
                List.of("membership.Heartbeats$Heartbeat", "membership.Heartbeats$Echo", "routing.interest.Notice")) {
            lines.add(Records.shape(record(name)));
        }
        assertThat(String.join("\n", lines)).isEqualTo(resource("link-2.txt"));
    }

    @Test
    void theStoredRecordsAreUnchanged() throws Exception {
        Map<Integer, String> shapes = new TreeMap<>();
        List<Class<?>> types =
                new ArrayList<>(List.of(Class.forName(NODE + "backlog.Entries").getDeclaredClasses()));
        types.add(record("retained.RetainedEntry"));
        types.stream()
                .filter(type -> type.isAnnotationPresent(Tag.class))
                .forEach(type -> shapes.put(Records.tag(type), Records.shape(type.asSubclass(Record.class))));
        List<String> lines = new ArrayList<>();
        shapes.forEach((tag, shape) -> lines.add(tag + " " + shape));
        for (String name :
                List.of("storage.ViewFile$Contents", "storage.log.Manifest", "storage.log.ScannedCopy$Watermark")) {
            lines.add(Records.shape(record(name)));
        }

        assertThat(String.join("\n", lines)).isEqualTo(resource("data-2.txt"));
    }

    @Test
    void thePartsOfABackupAreUnchanged() throws IOException {
        assertThat(Stream.of(BackupPart.class.getPermittedSubclasses())
                        .map(type -> Records.tag(type) + " " + type.getSimpleName() + " "
                                + Records.shape(type.asSubclass(Record.class)))
                        .sorted()
                        .collect(Collectors.joining("\n")))
                .isEqualTo(resource("backup-1.txt"));
    }

    @Test
    void aMessageIsEncodedAsItAlwaysWas() {
        WireWriter out = new WireWriter();

        InternalMessage.of("a", new byte[] {7}, 1, true).expiringAt(300).writeTo(out);

        assertThat(HexFormat.of().formatHex(out.toByteArray())).isEqualTo("050161010700ac02");
    }

    @Test
    void randomBytesOnALinkAreRefusedCleanly() {
        Random random = new Random(1);
        for (int i = 0; i < 5_000; i++) {
            byte[] data = new byte[1 + random.nextInt(40)];
            for (int at = 0; at < data.length; at++) {
                data[at] = (byte) random.nextInt(at == 0 || random.nextInt(8) == 0 ? 256 : 6);
            }
            assertThatCode(() -> LinkFuzzer.fuzzerTestOneInput(data))
                    .as(HexFormat.of().formatHex(data))
                    .doesNotThrowAnyException();
        }
    }

    private static Class<? extends Record> record(String name) throws ClassNotFoundException {
        return Class.forName(NODE + name).asSubclass(Record.class);
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = FormatsTest.class.getResourceAsStream("/formats/" + name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
        }
    }
}
