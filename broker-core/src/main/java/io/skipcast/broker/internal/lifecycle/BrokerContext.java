package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.history.Histories;
import io.skipcast.broker.internal.io.disk.DataDirectory;
import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.metrics.StatusBoard;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.log.FileStore;
import io.skipcast.node.storage.log.MemoryFileStore;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a broker keeps from its start to its close, through all the incarnations of its node. */
record BrokerContext(
        ValidatedConfig config,
        String name,
        FileStore files,
        FatalErrors fatal,
        Workers workers,
        Vertx vertx,
        Loop nodeLoop,
        Stats stats,
        QueueBudget queues,
        Histories histories,
        StatusBoard board,
        Set<InetSocketAddress> metMembers) {
    static BrokerContext open(ValidatedConfig config, @Nullable Vertx borrowed, Resources resources) {
        Settings settings = config.settings();
        FatalErrors fatal = new FatalErrors();
        Workers workers = resources.add(new Workers(fatal));
        DataDirectory directory = openDirectory(settings, resources);
        String name =
                directory != null ? directory.name() : settings.find(Keys.NAME).orElseGet(DataDirectory::madeUpName);
        Vertx vertx = borrowed != null ? borrowed : newVertx(settings, resources);
        Stats stats = new Stats();
        Loop nodeLoop = Loop.create(vertx, fatal);
        return new BrokerContext(
                config,
                name,
                directory != null ? directory.files() : new MemoryFileStore(),
                fatal,
                workers,
                vertx,
                nodeLoop,
                stats,
                PartOptions.queues(settings, stats),
                new Histories(workers, nodeLoop, HeapShares.of(settings).replayCacheBytes()),
                new StatusBoard(name, workers),
                new LinkedHashSet<>());
    }

    Settings settings() {
        return config.settings();
    }

    /** Gets a value from the node's thread. */
    <T> T ask(String failure, Supplier<T> question) {
        return Deadline.after(settings().get(Keys.EMBEDDING_WAIT)).get(onNodeLoop(question), failure);
    }

    /** Runs a step on the node's thread. An Error fails the result, and stops the broker too. */
    <T> CompletableFuture<T> onNodeLoop(Supplier<T> step) {
        return CompletableFuture.supplyAsync(step, nodeLoop).whenComplete((result, failure) -> {
            if (failure != null && failure.getCause() instanceof Error error) {
                fatal.report(error);
            }
        });
    }

    private static @Nullable DataDirectory openDirectory(Settings settings, Resources resources) {
        Path path = settings.find(Keys.DATA_DIR).orElse(null);
        if (path == null) {
            return null;
        }
        try {
            DataDirectory directory =
                    DataDirectory.open(path, settings.find(Keys.NAME).orElse(null));
            resources.onClose(directory::close);
            return directory;
        } catch (IOException e) {
            throw new BrokerException(String.valueOf(e.getMessage()), e);
        }
    }

    private static Vertx newVertx(Settings settings, Resources resources) {
        // The class path cache would make a temporary directory, and a shutdown hook to remove it.
        FileSystemOptions files =
                new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(PartOptions.eventLoops(settings))
                .setFileSystemOptions(files));
        resources.onClose(NettyLeftovers::tidy);
        resources.onClose("Vert.x", vertx::close);
        return vertx;
    }
}
