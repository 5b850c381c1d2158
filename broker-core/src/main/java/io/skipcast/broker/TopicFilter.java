package io.skipcast.broker;

import io.skipcast.node.model.Topics;

/** An MQTT topic filter that matches as the broker does. A sink with several filters can tell them apart with it. */
public record TopicFilter(String text) {
    /** @throws IllegalArgumentException with the cause, if the text is not a filter */
    public TopicFilter {
        String problem = Topics.filterProblem(text);
        if (problem != null) {
            throw new IllegalArgumentException("not an MQTT filter: " + problem);
        }
    }

    /** Returns whether a subscriber with this filter would get a message on the topic. */
    public boolean matches(String topic) {
        return Topics.matches(text, topic);
    }
}
