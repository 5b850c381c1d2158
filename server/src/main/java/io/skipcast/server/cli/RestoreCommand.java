package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Add what a backup holds to a running cluster, which keeps what it has.")
final class RestoreCommand extends AdminCommand {
    @Parameters(paramLabel = "FILE", description = "A file from 'skipcast backup'. All of it is checked first.")
    private Path file = Path.of("");

    @Option(names = "--check", description = "Only check the file, and say what it holds.")
    private boolean onlyCheck;

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        if (!Files.isRegularFile(file)
                || !Files.isReadable(file)
                || file.toFile().length() == 0) {
            throw Failure.usage(file + " is empty, or not a file that can be read");
        }
        JsonNode checked = send(admin, terminal, "Checking", "restore/check");
        JsonNode contents = checked.path("contents");
        String summary = "The backup of %s is whole. It has %s sessions, %s queued messages and %s retained messages."
                .formatted(
                        contents.path("takenAt").asText(),
                        contents.path("sessions"),
                        contents.path("queuedMessages"),
                        contents.path("retainedMessages"));
        if (onlyCheck) {
            output.show(terminal, contents, () -> summary);
            return;
        }
        terminal.err().println(summary);
        JsonNode outcome = send(
                admin,
                terminal,
                "Restoring",
                "restore",
                "ticket",
                checked.path("ticket").asText());
        Table table = new Table("", "RESTORED", "ALREADY THERE", "EXPIRED");
        addRow(table, "Sessions", outcome.path("sessions"));
        addRow(table, "Retained messages", outcome.path("retainedMessages"));
        output.show(terminal, outcome, table::toString);
    }

    /** The broker reads no faster than it works, so what has been sent shows how far it is. */
    private JsonNode send(AdminClient.Session admin, Terminal terminal, String verb, String path, String... parameters)
            throws InterruptedException {
        Progress progress = new Progress(terminal);
        AtomicLong sent = new AtomicLong();
        try (InputStream in = Files.newInputStream(file)) {
            long size = Files.size(file);
            InputStream body = new TappedStream(in, (bytes, offset, length) -> {
                long percent = 100 * sent.addAndGet(length) / size;
                progress.show(() -> verb + ": " + percent + "% sent.");
            });
            return admin.upload(body, size, path, parameters);
        } catch (IOException e) {
            throw new Failure("cannot send " + file + " to " + admin.base() + " (" + e + ")");
        }
    }

    private static void addRow(Table table, String name, JsonNode counts) {
        table.row(name, counts.path("restored"), counts.path("kept"), counts.path("expired"));
    }
}
