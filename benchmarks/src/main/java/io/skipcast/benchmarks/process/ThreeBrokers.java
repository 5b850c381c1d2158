package io.skipcast.benchmarks.process;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three brokers in processes of their own, by default with heaps of 512 MB and no settings. */
public final class ThreeBrokers implements AutoCloseable {
    private final Path folder;
    private final List<ServeProcess> brokers;

    public ThreeBrokers(Path folder, String... settings) {
        this(folder, List.of(Child.jdk("java"), "-Xmx512m"), List.of(settings));
    }

    public ThreeBrokers(Path folder, List<String> java, List<String> settings) {
        this.folder = folder;
        brokers = IntStream.range(0, 3)
                .mapToObj(i -> new ServeProcess("b" + i, folder, java))
                .toList();
        for (ServeProcess broker : brokers) {
            broker.join(brokers.stream().map(ServeProcess::clusterPort).toList());
            settings.forEach(broker::set);
            broker.start();
        }
    }

    public List<ServeProcess> all() {
        return brokers;
    }

    /** The index goes round. */
    public ServeProcess get(int index) {
        return brokers.get(index % brokers.size());
    }

    /** Waits until all three serve, and everything has its second copy. */
    public ThreeBrokers awaitWhole() {
        Agreement.awaitReplicated(brokers);
        return this;
    }

    /** Ends a broker with a signal, and starts it again once the others have gone on. */
    public void restart(int index, String signal, boolean wipe) {
        ServeProcess broker = get(index);
        broker.child().signal(signal);
        broker.child().awaitExit();
        Agreement.await(List.of(get(index + 1), get(index + 2)));
        if (wipe) {
            Scratch.delete(broker.dataDirectory());
        }
        broker.start();
        awaitWhole();
    }

    /** Kills them all, and gives the seconds from their next start until they serve. */
    public double coldStartSeconds() {
        brokers.forEach(ServeProcess::close);
        long start = System.nanoTime();
        brokers.forEach(ServeProcess::start);
        Agreement.await(brokers);
        double seconds = (System.nanoTime() - start) / 1e9;
        awaitWhole();
        return seconds;
    }

    /** What each broker's shards and copies take, in MB. */
    public List<Long> diskMegabytes() {
        return brokers.stream()
                .map(broker -> bytesIn(broker.dataDirectory().toFile()) / 1_000_000)
                .toList();
    }

    /** The three heaps together, after a full collection. */
    public double liveHeapMegabytes() throws IOException {
        long bytes = 0;
        for (ServeProcess broker : brokers) {
            Path log = folder.resolve("histogram");
            Files.deleteIfExists(log);
            Child.run(List.of(Child.jdk("jcmd"), Long.toString(broker.child().pid()), "GC.class_histogram"), log);
            bytes += Long.parseLong(Files.readString(log).strip().replaceFirst("(?s).*\\s", ""));
        }
        return bytes / 1e6;
    }

    @Override
    public void close() {
        brokers.forEach(ServeProcess::close);
    }

    /** Files come and go meanwhile, and one that has gone counts as empty. */
    private static long bytesIn(File file) {
        File[] entries = file.listFiles();
        return entries == null
                ? file.length()
                : Stream.of(entries).mapToLong(ThreeBrokers::bytesIn).sum();
    }
}
