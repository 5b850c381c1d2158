package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.Message;
import io.skipcast.broker.PublishException;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RetainedPage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** Looks through the cluster's retained messages, a page at a time, and tests them on a worker. */
public final class RetainedSearch {
    private final NodeAccess node;
    private final Executor workers;

    public RetainedSearch(NodeAccess node, Executor workers) {
        this.node = node;
        this.workers = workers;
    }

    public CompletionStage<List<Message>> find(String filter, Predicate<Message> test) {
        return find(Filter.parse(filter).pattern(), "", test, new ArrayList<>());
    }

    private CompletionStage<List<Message>> find(
            String pattern, String after, Predicate<Message> test, List<Message> found) {
        CompletableFuture<RetainedPage> read = new CompletableFuture<>();
        node.loop()
                .execute(() -> node.gateway()
                        .readRetained(
                                pattern,
                                after,
                                read::complete,
                                () -> read.completeExceptionally(new PublishException(
                                        PublishException.Reason.UNAVAILABLE,
                                        "the broker stopped or left its cluster"))));
        return read.thenComposeAsync(
                page -> {
                    page.messages().stream()
                            .map(message -> MessageConversion.toMessage(message, true))
                            .filter(test)
                            .forEach(found::add);
                    return page.resumeAfter()
                            .map(next -> find(pattern, next, test, found))
                            .orElseGet(() -> CompletableFuture.completedFuture(found));
                },
                workers);
    }
}
