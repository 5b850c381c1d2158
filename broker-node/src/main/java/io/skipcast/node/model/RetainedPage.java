package io.skipcast.node.model;

import java.util.List;
import java.util.Optional;

/**
 * Retained messages, in the order of their topics.
 *
 * @param resumeAfter the topic after which the next page begins, or empty if this is the last
 */
public record RetainedPage(List<InternalMessage> messages, Optional<String> resumeAfter) {
    public static final RetainedPage EMPTY = new RetainedPage(List.of(), Optional.empty());
}
