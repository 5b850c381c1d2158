package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import io.skipcast.kafka.internal.RegistryDecoder;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The {@code kafka} section, checked.
 *
 * @param bufferBytes what may wait to be written to one Kafka topic
 */
record BridgeConfig(ClientProperties clients, List<InRoute> in, List<OutRoute> out, long bufferBytes) {
    private static final long DEFAULT_BUFFER_BYTES = 16 << 20;

    static BridgeConfig read(ConfigSection section) {
        ClientProperties clients = new ClientProperties(section);
        RegistryDecoder registry = RecordFormats.readRegistry(section);
        List<ConfigSection> inSections = section.sections("in");
        List<ConfigSection> outSections = section.sections("out");
        List<InRoute> in = inSections.stream()
                .map(route -> InRoute.read(route, clients, registry))
                .toList();
        List<OutRoute> out = outSections.stream().map(OutRoute::read).toList();
        requireDistinct(inSections, "name", in.stream().map(InRoute::name).toList());
        requireDistinct(inSections, "group", in.stream().map(InRoute::group).toList());
        requireDistinct(outSections, "name", out.stream().map(OutRoute::name).toList());
        refuseCirclingDeadLetters(inSections, in);
        if (!in.isEmpty() || !out.isEmpty()) {
            clients.requireServers(section);
        }
        return new BridgeConfig(clients, in, out, section.bytes("out-buffer", DEFAULT_BUFFER_BYTES));
    }

    OwnRecords ownRecords() {
        return new OwnRecords(
                clients.groupId(), out.stream().map(OutRoute::topic).collect(Collectors.toSet()));
    }

    private static void requireDistinct(List<ConfigSection> sections, String key, List<String> values) {
        for (int i = 0; i < values.size(); i++) {
            if (values.indexOf(values.get(i)) < i) {
                throw sections.get(i)
                        .error(
                                key,
                                "an earlier route has the " + key + " " + values.get(i) + "; give this one its own");
            }
        }
    }

    private static void refuseCirclingDeadLetters(List<ConfigSection> sections, List<InRoute> routes) {
        for (int i = 0; i < routes.size(); i++) {
            InRoute reader = routes.get(i);
            for (InRoute writer : routes) {
                String topic = writer.deadLetterTopic();
                if (topic != null && reader.deadLetterTopic() != null && reader.reads(topic)) {
                    throw sections.get(i)
                            .error(
                                    "dead-letter",
                                    "this route reads the dead-letter topic " + topic
                                            + ", so a bad record could circle for ever");
                }
            }
        }
    }
}
