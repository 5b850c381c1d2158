package io.skipcast.broker.internal.io.hazelcast;

import io.skipcast.broker.internal.concurrent.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads of one Hazelcast member, which are known by their names. */
final class MemberThreads {
    /** Those that Hazelcast neither replaces nor reports when an Error ends them. */
    private static final Pattern VITAL = Pattern.compile("\\.IO\\.thread-|-operation\\.thread-|\\.response-|\\.event-");

    /** A merge replaces the threads of the sockets, and a shutdown may be about to be announced. */
    private static final int CHECKS_OF_GRACE = 8;

    private static final Logger LOG = LoggerFactory.getLogger(MemberThreads.class);
    private static final Duration INTERRUPT_INTERVAL = Duration.ofMillis(250);
    private static final int MAX_INTERRUPTS = 120;

    private final String prefix;
    private List<Thread> vital;
    private int checksFailed;

    MemberThreads(String instanceName) {
        prefix = "hz." + instanceName + ".";
        vital = findVital();
    }

    /** Call it a few times a second, from one thread. Returns the name of a thread that has ended for good. */
    @Nullable
    String findEnded() {
        checksFailed = vital.stream().allMatch(Thread::isAlive) ? 0 : checksFailed + 1;
        if (checksFailed < CHECKS_OF_GRACE) {
            return null;
        }
        List<Thread> now = findVital();
        Set<String> ended = vital.stream().map(Thread::getName).collect(Collectors.toCollection(TreeSet::new));
        now.forEach(thread -> ended.remove(thread.getName()));
        vital = now;
        checksFailed = 0;
        return ended.stream().findFirst().orElse(null);
    }

    /** Hazelcast tells its threads to end, but does not wait for all of them. */
    void endAll() {
        all().forEach(MemberThreads::end);
    }

    /** Hazelcast waits for several things in turn, and an interrupt ends only one of the waits. */
    static void end(Thread thread) {
        for (int i = 0; i < MAX_INTERRUPTS && thread.isAlive(); i++) {
            thread.interrupt();
            Worker.join(thread, INTERRUPT_INTERVAL);
        }
        if (thread.isAlive()) {
            LOG.warn("The thread {} has not ended", thread.getName());
        }
    }

    private List<Thread> findVital() {
        return all().filter(thread -> VITAL.matcher(thread.getName()).find()).toList();
    }

    private Stream<Thread> all() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix));
    }
}
