package io.skipcast.server.cli;

import io.skipcast.node.admin.BackupPart;
import io.skipcast.server.admin.BackupFile;
import java.io.BufferedInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Save the cluster's sessions, backlogs and retained messages while it serves.")
final class BackupCommand extends AdminCommand {
    @Parameters(paramLabel = "FILE", description = "It is made, or replaced, only once the backup is whole.")
    private Path file = Path.of("");

    @Override
    void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException {
        Path partial = createPartial();
        try {
            BackupFile.Contents contents = download(admin, partial, new Progress(terminal));
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            output.show(
                    terminal, contents, () -> "Saved %s, as of %s.".formatted(describe(contents), contents.takenAt()));
        } catch (IOException e) {
            throw new Failure("no backup was saved: " + e.getMessage());
        } finally {
            partial.toFile().delete();
        }
    }

    /** A temporary file is private to its owner, as users' messages should be. */
    private Path createPartial() {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || (Files.exists(file) && !Files.isRegularFile(file))) {
            throw Failure.usage(file + " is not a plain file; name one");
        }
        try {
            Path partial = Files.createTempFile(folder, "skipcast-backup-", ".partial");
            partial.toFile().deleteOnExit();
            return partial;
        } catch (IOException e) {
            throw Failure.usage("cannot make a file in " + folder + "; name a folder that exists, and can be written");
        }
    }

    private static BackupFile.Contents download(AdminClient.Session admin, Path partial, Progress progress)
            throws IOException, InterruptedException {
        try (InputStream body = admin.download("backup");
                FileOutputStream saved = new FileOutputStream(partial.toFile())) {
            BackupFile.Reader reader =
                    new BackupFile.Reader(new BufferedInputStream(new TappedStream(body, saved::write)));
            while (!(reader.next() instanceof BackupPart.End)) {
                progress.show(() -> "So far: " + describe(reader.contents()) + ".");
            }
            saved.getFD().sync();
            return reader.contents();
        }
    }

    private static String describe(BackupFile.Contents contents) {
        return "%d sessions, %d queued messages and %d retained messages in %d bytes"
                .formatted(
                        contents.sessions(), contents.queuedMessages(), contents.retainedMessages(), contents.bytes());
    }
}
