package io.skipcast.node.storage.log;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The files that make up a shard. Files are only appended to, and only by the owner that created them, so two files of
 * one name differ at most in length. Whenever the list changes, a new manifest closes the open files and opens others.
 *
 * @param epoch the view in which it was written
 * @param number counts the shard's manifests
 * @param stem what the names of this manifest and its open files start with
 * @param nextSequence that of the first message in the open segment
 * @param state the closed files of the state journal, oldest first
 * @param segments the closed segments of the message log, oldest first
 */
public record Manifest(
        Identity identity,
        long epoch,
        long number,
        String stem,
        long nextSequence,
        List<FileRef> state,
        List<Segment> segments) {
    public static final String SUFFIX = ".manifest";
    public static final Comparator<Manifest> BY_AGE =
            Comparator.comparingLong(Manifest::epoch).thenComparingLong(Manifest::number);

    /**
     * Which shard it is.
     *
     * @param slot the share of the retained topics that it holds, or one of the constants here
     * @param home the name of the broker that made it
     */
    public record Identity(long clusterId, long shardId, int slot, String home) {
        public static final int SESSIONS = -1;
        /** Retained messages of any topic, which are yet to be sorted into their slots. */
        public static final int UNSORTED = -2;
    }

    public record FileRef(String name, long bytes) {}

    /** Holds the messages from {@code first} to {@code last} that anyone wanted when it was written. */
    public record Segment(long first, long last, FileRef data, FileRef index) {}

    public String fileName() {
        return stem + SUFFIX;
    }

    public String openState() {
        return stem + ".state";
    }

    public String openSegment() {
        return stem + ".log";
    }

    public List<FileRef> closedFiles() {
        return Stream.concat(
                        state.stream(), segments.stream().flatMap(segment -> Stream.of(segment.index, segment.data)))
                .toList();
    }

    public Stream<String> fileNames() {
        return Stream.concat(
                Stream.of(fileName(), openState(), openSegment()),
                closedFiles().stream().map(FileRef::name));
    }
}
