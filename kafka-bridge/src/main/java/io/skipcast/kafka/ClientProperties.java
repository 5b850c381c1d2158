package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The properties of the Kafka clients: the bridge's defaults, then the operator's, then those that guarantees need. */
final class ClientProperties {
    private static final String SERVERS = "bootstrap.servers";
    private static final String RESET = "auto.offset.reset";
    private static final Pattern SERVER_LIST = Pattern.compile("[^,\\s]+:\\d{1,5}(\\s*,\\s*[^,\\s]+:\\d{1,5})*+");

    private static final Map<String, String> CONSUMER_DEFAULTS = Map.of(
            "allow.auto.create.topics", "false",
            "enable.metrics.push", "false",
            // How soon a new topic or partition is found.
            "metadata.max.age.ms", "10000",
            // A resumed partition waits out the fetch that was sent without it.
            "fetch.max.wait.ms", "100",
            "max.poll.records", "2000");

    /** The newer group protocol takes these from Kafka's brokers, and refuses them in a client. */
    private static final Map<String, String> CLASSIC_GROUP_DEFAULTS = Map.of(
            "session.timeout.ms", "10000",
            "heartbeat.interval.ms", "500",
            "partition.assignment.strategy", CooperativeStickyAssignor.class.getName());

    private static final Map<String, String> PRODUCER_DEFAULTS = Map.of(
            "enable.metrics.push", "false",
            "linger.ms", "1",
            "batch.size", "65536",
            // TopicWriter tries again, and looks at its queue in between.
            "max.block.ms", "250");

    private static final Map<String, String> CONSUMER_FIXED = Map.of(
            "enable.auto.commit",
            "false",
            "isolation.level",
            "read_committed",
            "key.deserializer",
            ByteArrayDeserializer.class.getName(),
            "value.deserializer",
            ByteArrayDeserializer.class.getName());

    private static final Map<String, String> PRODUCER_FIXED = Map.of(
            "acks",
            "all",
            "enable.idempotence",
            "true",
            "key.serializer",
            ByteArraySerializer.class.getName(),
            "value.serializer",
            ByteArraySerializer.class.getName());

    private final Map<String, String> consumer = new HashMap<>();
    private final Map<String, String> producer = new HashMap<>();
    private final Secrets secrets = new Secrets();

    ClientProperties(ConfigSection section) {
        read(section, "properties", List.of(consumer, producer));
        read(section, "consumer", List.of(consumer));
        read(section, "producer", List.of(producer));
    }

    /** Names this cluster to Kafka: it starts each route's group, and marks the records that out routes write. */
    String groupId() {
        return consumer.getOrDefault("group.id", "skipcast");
    }

    String defaultStart() {
        return consumer.getOrDefault(RESET, "latest");
    }

    Secrets secrets() {
        return secrets;
    }

    void requireServers(ConfigSection section) {
        if (!consumer.containsKey(SERVERS) || !producer.containsKey(SERVERS)) {
            throw section.error("properties." + SERVERS, "the routes need Kafka's address, such as 127.0.0.1:9092");
        }
    }

    Map<String, Object> forConsumer(long clusterId, String broker, InRoute route) {
        Map<String, Object> all = new HashMap<>(CONSUMER_DEFAULTS);
        if (!"consumer".equalsIgnoreCase(consumer.get("group.protocol"))) {
            all.putAll(CLASSIC_GROUP_DEFAULTS);
        }
        all.putAll(consumer);
        all.putAll(CONSUMER_FIXED);
        // The bridge seeks every start itself, and must hear of an offset that is out of range.
        all.put(RESET, "none");
        all.put("group.instance.id", GroupWatch.instanceId(clusterId, broker));
        all.put("group.id", route.group());
        all.put("client.id", clientId(consumer, broker, route.name()));
        return all;
    }

    /** A consumer in no group. */
    Map<String, Object> forReplay(String broker, InRoute route, int number) {
        Map<String, Object> all = new HashMap<>(CONSUMER_DEFAULTS);
        all.put("max.poll.records", "5000");
        all.putAll(consumer);
        all.putAll(CONSUMER_FIXED);
        all.keySet().removeIf(name -> name.startsWith("group."));
        all.put(RESET, "none");
        // It asks only for what is there. A fetch ahead that waited at the end of one partition would hold up the next.
        all.put("fetch.max.wait.ms", "0");
        all.put("client.id", clientId(consumer, broker, route.name() + ".replay-" + number));
        return all;
    }

    /** It reaches Kafka as the consumer does. */
    Map<String, Object> forAdmin(String broker, String purpose) {
        Map<String, Object> all = new HashMap<>(Map.of("enable.metrics.push", "false", "request.timeout.ms", "5000"));
        all.putAll(consumer);
        all.put("default.api.timeout.ms", consumer.getOrDefault("request.timeout.ms", "10000"));
        all.put("client.id", clientId(consumer, broker, purpose + ".admin"));
        return all;
    }

    Map<String, Object> forProducer(String broker, String topic) {
        Map<String, Object> all = new HashMap<>(PRODUCER_DEFAULTS);
        if (!producer.containsKey("request.timeout.ms")) {
            // With the time in TopicWriter's queue, this ends before the broker gives up on its sink.
            all.put("delivery.timeout.ms", "30000");
            all.put("request.timeout.ms", "10000");
        }
        all.putAll(producer);
        all.putAll(PRODUCER_FIXED);
        all.put("client.id", clientId(producer, broker, topic));
        return all;
    }

    private static String clientId(Map<String, String> given, String broker, String purpose) {
        return given.getOrDefault("client.id", "skipcast") + "." + KafkaNames.from(broker) + "." + purpose;
    }

    private void read(ConfigSection section, String key, List<Map<String, String>> targets) {
        section.map(key).forEach((written, text) -> {
            ConfigDef.ConfigKey known = definitionOf(written.toLowerCase(Locale.ROOT));
            String name = known == null ? written : known.name;
            boolean secret = known == null ? Secrets.looksSecret(name) : known.type == ConfigDef.Type.PASSWORD;
            String value = secret ? text : text.strip();
            if (secret) {
                secrets.add(value);
            } else if (known != null) {
                problemWith(known, value).ifPresent(problem -> {
                    throw section.error(key + "." + written, problem);
                });
            }
            targets.forEach(target -> target.put(name, value));
        });
    }

    private static ConfigDef.@Nullable ConfigKey definitionOf(String name) {
        ConfigDef.ConfigKey key = ConsumerConfig.configDef().configKeys().get(name);
        return key != null ? key : ProducerConfig.configDef().configKeys().get(name);
    }

    private static Optional<String> problemWith(ConfigDef.ConfigKey key, String value) {
        String fixed = CONSUMER_FIXED.getOrDefault(key.name, PRODUCER_FIXED.get(key.name));
        if (fixed != null && !fixed.equalsIgnoreCase(value) && !(key.name.equals("acks") && value.equals("-1"))) {
            return Optional.of("the bridge's guarantees need " + fixed + "; leave it out");
        }
        if (key.name.equals("transactional.id")) {
            return Optional.of("the bridge does not write in transactions; leave it out");
        }
        if (key.name.equals(RESET) && !value.matches("(?i)earliest|latest")) {
            return Optional.of("expected earliest or latest; a route's start also takes a time");
        }
        if (value.contains("${")) {
            // One of Kafka's config providers fills this in later.
            return Optional.empty();
        }
        if (key.name.equals(SERVERS) && !SERVER_LIST.matcher(value).matches()) {
            return Optional.of("expected host:port, or several with commas between them");
        }
        try {
            Object parsed = ConfigDef.parseType(key.name, value, key.type);
            if (key.validator != null) {
                key.validator.ensureValid(key.name, parsed);
            }
            return Optional.empty();
        } catch (KafkaException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
