package io.skipcast.server.admin;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.lifecycle.Inspection;
import io.skipcast.node.admin.Admin;
import io.skipcast.node.admin.Backup;
import io.skipcast.node.admin.BackupPart;
import io.skipcast.node.admin.Restore;
import io.skipcast.node.model.Restored;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The routes that stream backups out and in, one at a time, with one part in memory. A file is sent twice, to be checked and
 * then to be restored, so that the broker needs no room to keep it.
 */
final class BackupRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(BackupRoutes.class);

    /** Long enough for a failover, and shorter than the port's idle timeout. */
    private static final Duration PART_LIMIT = Duration.ofSeconds(45);

    private static final long WRITE_LIMIT_SECONDS = 90;

    record CheckJson(BackupFile.Contents contents, String ticket) {}

    record CountsJson(long restored, long kept, long expired) {
        static CountsJson of(Restored outcome) {
            return new CountsJson(outcome.restored(), outcome.kept(), outcome.expired());
        }
    }

    record RestoreJson(String takenAt, CountsJson sessions, CountsJson retainedMessages) {}

    private interface Transfer {
        /** Returns what ends the response, which is run once the next transfer may start. */
        Runnable run() throws IOException;
    }

    private interface Upload {
        Object take(BackupFile.Reader file) throws IOException;
    }

    private final Inspection inspection;
    private final AtomicBoolean busy = new AtomicBoolean();

    BackupRoutes(Inspection inspection) {
        this.inspection = inspection;
    }

    void addTo(Router router) {
        router.get("/api/v1/backup").handler(context -> start(context, () -> () -> backUp(context)));
        router.post("/api/v1/restore/check").handler(context -> start(context, () -> upload(context, this::check)));
        router.post("/api/v1/restore").handler(context -> {
            String ticket = new Query(context).required("ticket");
            start(context, () -> upload(context, file -> restore(context, file, ticket)));
        });
    }

    private void start(RoutingContext context, Supplier<Transfer> prepare) {
        if (!busy.compareAndSet(false, true)) {
            throw new Refusal(409, "this broker is busy with another backup or restore");
        }
        Transfer transfer = prepare.get();
        Context loop = context.vertx().getOrCreateContext();
        Thread thread = new Thread(
                () -> {
                    Runnable finish = run(transfer, context);
                    loop.runOnContext(none -> finish.run());
                },
                "skipcast-backup");
        thread.setDaemon(true);
        thread.start();
    }

    private Runnable run(Transfer transfer, RoutingContext context) {
        try {
            return transfer.run();
        } catch (IOException | RuntimeException e) {
            if (context.response().headWritten()) {
                LOG.warn("A backup was not finished: {}", e.getMessage());
                // With no last chunk, so that no client takes the download for a whole one.
                return () -> context.request().connection().close();
            }
            return () -> context.fail(e instanceof IOException ? new Refusal(422, String.valueOf(e.getMessage())) : e);
        } finally {
            busy.set(false);
        }
    }

    private static Transfer upload(RoutingContext context, Upload upload) {
        RequestBody body = new RequestBody(context);
        return () -> {
            try (body) {
                Object answer = upload.take(new BackupFile.Reader(body));
                return () -> AdminApi.send(context, 200, answer);
            }
        };
    }

    private Runnable backUp(RoutingContext context) throws IOException {
        Backup backup = ask((admin, done) -> done.accept(admin.newBackup()));
        BackupFile.Encoder encoder = new BackupFile.Encoder();
        BackupPart part = AdminApi.await(inspection.<BackupPart>admin((admin, done) -> backup.next(done)));
        HttpServerResponse response =
                context.response().setChunked(true).putHeader("Content-Type", "application/octet-stream");
        write(response, encoder.encode(part));
        while (!(part instanceof BackupPart.End)) {
            part = next(backup);
            write(response, encoder.encode(part));
            if (part instanceof BackupPart.Failed failed) {
                throw new IOException(failed.reason());
            }
        }
        LOG.info("An operator at {} took a backup", context.request().remoteAddress());
        return response::end;
    }

    private BackupPart next(Backup backup) {
        try {
            return ask((admin, done) -> backup.next(done));
        } catch (BrokerException e) {
            return new BackupPart.Failed(String.valueOf(e.getMessage()));
        }
    }

    private static void write(HttpServerResponse response, byte[] bytes) throws IOException {
        try {
            response.write(Buffer.buffer(bytes))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .orTimeout(WRITE_LIMIT_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw new IOException("its reader has gone", e);
        }
    }

    private CheckJson check(BackupFile.Reader file) throws IOException {
        BackupPart part = file.next();
        while (!(part instanceof BackupPart.End)) {
            part = file.next();
        }
        return new CheckJson(
                file.contents(), ticket(file, Long.toString(file.contents().bytes())));
    }

    private RestoreJson restore(RoutingContext context, BackupFile.Reader file, String ticket) throws IOException {
        BackupPart part = file.next();
        if (!ticket.equals(ticket(file, String.valueOf(context.request().getHeader("Content-Length"))))) {
            throw new Refusal(
                    422, "send the very file that /api/v1/restore/check gave this ticket for, with its length");
        }
        Restore restore = ask((admin, done) -> done.accept(admin.newRestore()));
        Restore.Progress progress = new Restore.Progress(Restored.NOTHING, Restored.NOTHING);
        try {
            while (!(part instanceof BackupPart.End) && progress.problem().isEmpty()) {
                BackupPart next = file.next();
                progress = ask((admin, done) -> restore.apply(next, done));
                part = next;
            }
        } catch (IOException | BrokerException e) {
            throw stopped(progress, String.valueOf(e.getMessage()));
        }
        if (!progress.problem().isEmpty()) {
            throw stopped(progress, progress.problem());
        }
        String takenAt = file.contents().takenAt();
        AdminApi.audit(new Query(context), "restored the backup of", takenAt);
        return new RestoreJson(takenAt, CountsJson.of(progress.sessions()), CountsJson.of(progress.retained()));
    }

    private static Refusal stopped(Restore.Progress progress, String cause) {
        String message =
                "the restore stopped after %d sessions and %d retained messages: %s. Mend that, and run it again for the rest"
                        .formatted(
                                progress.sessions().restored(),
                                progress.retained().restored(),
                                cause);
        LOG.warn("An operator's request failed: {}", message);
        return new Refusal(503, message);
    }

    /** Tells a file that was checked from another backup, and from a shorter copy of itself. */
    private static String ticket(BackupFile.Reader file, String length) {
        return Integer.toHexString((file.contents().takenAt() + " " + length).hashCode());
    }

    private <T> T ask(BiConsumer<Admin, Consumer<T>> request) {
        return AdminApi.await(inspection.admin(PART_LIMIT, request));
    }
}
