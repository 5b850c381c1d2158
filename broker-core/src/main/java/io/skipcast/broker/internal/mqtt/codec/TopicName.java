package io.skipcast.broker.internal.mqtt.codec;

import io.skipcast.node.model.Topics;

/** A valid topic name, in both the forms that a message keeps. */
record TopicName(String text, byte[] utf8) {
    static TopicName of(byte[] utf8) {
        String text = PacketReader.text(utf8);
        String problem = Topics.nameProblem(text);
        if (problem != null) {
            throw new Violation(Reason.TOPIC_NAME_INVALID, problem);
        }
        return new TopicName(text, utf8);
    }
}
