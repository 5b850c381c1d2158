package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.disk.DataDirectory;
import io.skipcast.broker.internal.loop.Loop;
import io.skipcast.broker.internal.monitor.StatusBoard;
import io.skipcast.broker.internal.thread.Deadline;
import io.skipcast.broker.internal.thread.Workers;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;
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

/** What a broker keeps from its start to its close, through all the lives of its node. */
record Site(
        Blueprint blueprint,
        String name,
        @Nullable DataDirectory directory,
        Workers workers,
        Vertx vertx,
        Loop core,
        Stats stats,
        QueueBudget queues,
        StatusBoard board,
        Set<InetSocketAddress> metMembers) {
    static Site open(Blueprint blueprint, @Nullable Vertx borrowed, Resources resources) {
        Settings settings = blueprint.settings();
        Workers workers = resources.add(new Workers());
        DataDirectory directory = openDirectory(settings, resources);
        String name =
                directory != null ? directory.name() : settings.find(Keys.NAME).orElseGet(DataDirectory::madeUpName);
        Vertx vertx = borrowed != null ? borrowed : newVertx(settings, resources);
        Stats stats = new Stats();
        return new Site(
                blueprint,
                name,
                directory,
                workers,
                vertx,
                Loop.create(vertx),
                stats,
                Options.queues(settings, stats),
                new StatusBoard(name, workers),
                new LinkedHashSet<>());
    }

    Settings settings() {
        return blueprint.settings();
    }

    /** Gets a value from the core thread. */
    <T> T ask(String failure, Supplier<T> question) {
        return Deadline.after(settings().get(Keys.EMBEDDING_WAIT))
                .get(CompletableFuture.supplyAsync(question, core), failure);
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
                .setEventLoopPoolSize(Options.eventLoops(settings))
                .setFileSystemOptions(files));
        resources.onClose(NettyLeftovers::tidy);
        resources.onClose("Vert.x", vertx::close);
        return vertx;
    }
}
