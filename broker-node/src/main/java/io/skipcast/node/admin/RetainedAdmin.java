package io.skipcast.node.admin;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.rpc.Countdown;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads and deletes the cluster's retained messages, a page at a time. */
public final class RetainedAdmin {
    private static final long PAGE_BYTES = 512 << 10;

    /**
     * What became of one page.
     *
     * @param refused how many could not be deleted, as when a disk fails
     * @param resumeAfter where the next page starts, or empty after the last
     */
    public record Deletion(int deleted, int refused, Optional<String> resumeAfter) {}

    private final Requests requests;
    private final RetainedStore store;
    private final Pipeline pipeline;

    RetainedAdmin(Requests requests, RetainedStore store, Pipeline pipeline) {
        this.requests = requests;
        this.store = store;
        this.pipeline = pipeline;
    }

    /** In the order of topics. A page may be short, or even empty, and still not be the last. */
    public void list(String pattern, String afterTopic, int limit, Consumer<RetainedPage> done) {
        requests.<RetainedPage>untilAnswered(
                answer -> store.find(pattern, afterTopic, PAGE_BYTES, answer),
                page -> done.accept(
                        page.messages().size() <= limit
                                ? page
                                : new RetainedPage(
                                        page.messages().subList(0, limit),
                                        Optional.of(
                                                page.messages().get(limit - 1).topic()))));
    }

    /** Subscribers are sent nothing. */
    public void delete(String pattern, String afterTopic, int limit, Consumer<Deletion> done) {
        list(pattern, afterTopic, limit, page -> {
            List<String> refused = new ArrayList<>();
            Countdown deletions = new Countdown(() -> done.accept(
                    new Deletion(page.messages().size() - refused.size(), refused.size(), page.resumeAfter())));
            for (InternalMessage message : page.messages()) {
                Runnable answered = deletions.add();
                pipeline.retainQuietly(this, InternalMessage.of(message.topic(), new byte[0], 1, true), outcome -> {
                    if (outcome != PublishOutcome.ACCEPTED) {
                        refused.add(message.topic());
                    }
                    answered.run();
                });
            }
            deletions.start();
        });
    }
}
