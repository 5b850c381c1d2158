package io.skipcast.client;

import com.hivemq.client.mqtt.MqttClientExecutorConfig;
import io.reactivex.schedulers.Schedulers;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;

/** The daemon threads that all clients of a JVM share. They end by themselves when no client needs them. */
final class Threads {
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    private static final AtomicInteger NETWORK_THREADS = new AtomicInteger();

    /** Runs the application's code. This kind of pool adds a thread for each that waits in one of our calls. */
    static final Executor CALLBACKS = new ForkJoinPool(Math.max(2, PROCESSORS), Threads::callbackThread, null, true);

    /** The library calls us straight from its event loops, where we never wait or run the application's code. */
    static final MqttClientExecutorConfig NETWORK = MqttClientExecutorConfig.builder()
            .nettyExecutor(Threads::startNetworkThread)
            .nettyThreads(Math.min(8, PROCESSORS))
            .applicationScheduler(Schedulers.from(Runnable::run))
            .build();

    private Threads() {}

    private static ForkJoinWorkerThread callbackThread(ForkJoinPool pool) {
        ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
        thread.setName("skipcast-client-callback-" + thread.getId());
        thread.setContextClassLoader(Threads.class.getClassLoader());
        return thread;
    }

    private static void startNetworkThread(Runnable eventLoop) {
        Thread thread = new Thread(eventLoop, "skipcast-client-network-" + NETWORK_THREADS.incrementAndGet());
        thread.setDaemon(true);
        thread.start();
    }
}
