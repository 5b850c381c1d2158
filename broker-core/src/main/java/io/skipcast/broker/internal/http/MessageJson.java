package io.skipcast.broker.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.skipcast.broker.internal.mqtt.codec.MessageProperties;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.node.model.InternalMessage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message as the JSON object that {@code /sse} sends, and that {@code /publish} takes in a batch. */
final class MessageJson {
    static final int MAX_BATCH = 10_000;

    private static final JsonFactory JSON = new JsonFactory();
    private static final MessageProperties NONE = new MessageProperties(false, null, null, null, List.of());

    private String topic = "";
    private String payload = "";
    private boolean base64;
    private int qos;
    private boolean retain;
    private @Nullable String contentType;
    private @Nullable String responseTopic;
    private byte @Nullable [] correlationData;
    private final List<UserProperty> properties = new ArrayList<>();

    private MessageJson(int qos, boolean retain) {
        this.qos = qos;
        this.retain = retain;
    }

    static void write(OutputStream out, InternalMessage message, boolean retained) {
        byte[] payload = message.payload();
        try (JsonGenerator json = JSON.createGenerator(out)) {
            json.writeStartObject();
            json.writeStringField("topic", message.topic());
            json.writeFieldName("payload");
            if (ByteBufUtil.isText(Unpooled.wrappedBuffer(payload), UTF_8)) {
                json.writeUTF8String(payload, 0, payload.length);
            } else {
                json.writeBinary(payload);
                json.writeStringField("encoding", "base64");
            }
            json.writeBooleanField("retained", retained);
            writeProperties(
                    json, message.properties().length == 0 ? NONE : MessageProperties.decode(message.properties()));
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code qos} and {@code retain} are for the messages that do not say. Throws an {@link HttpRefusal}. */
    static List<InternalMessage> readBatch(byte[] body, int qos, boolean retain) {
        List<InternalMessage> batch = new ArrayList<>();
        // A shared factory would keep every body's names, and one that keeps none lets bytes through that are not
        // UTF-8.
        JsonFactory factory = JsonFactory.builder()
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .build();
        try (JsonParser json = factory.createParser(body)) {
            if (json.nextToken() != JsonToken.START_ARRAY) {
                throw HttpRefusal.badRequest("name a topic, as in /publish?topic=T, or send a JSON array of messages");
            }
            while (json.nextToken() != JsonToken.END_ARRAY) {
                if (batch.size() == MAX_BATCH) {
                    throw new HttpRefusal(HttpRefusal.TOO_LARGE, "a batch may have " + MAX_BATCH + " messages");
                }
                batch.add(new MessageJson(qos, retain).read(json));
            }
            if (json.nextToken() != null) {
                throw HttpRefusal.badRequest("something follows the array of messages");
            }
            return batch;
        } catch (IllegalArgumentException e) {
            throw HttpRefusal.badRequest("message " + batch.size() + ": " + e.getMessage());
        } catch (IOException e) {
            // Jackson's own message quotes the body, which does not belong in the log.
            String where = e instanceof JsonProcessingException syntax && syntax.getLocation() != null
                    ? " at " + syntax.getLocation().offsetDescription()
                    : "";
            throw HttpRefusal.badRequest("with no topic in the query the body must be JSON, and it breaks off" + where);
        }
    }

    private static void writeProperties(JsonGenerator json, MessageProperties properties) throws IOException {
        Map<String, String> lastByName = new LinkedHashMap<>();
        properties.userProperties().forEach(pair -> lastByName.put(pair.name(), pair.value()));
        json.writeObjectFieldStart("properties");
        for (Map.Entry<String, String> pair : lastByName.entrySet()) {
            json.writeStringField(pair.getKey(), pair.getValue());
        }
        json.writeEndObject();
        if (properties.contentType() != null) {
            json.writeStringField("contentType", properties.contentType());
        }
        if (properties.responseTopic() != null) {
            json.writeStringField("responseTopic", properties.responseTopic());
        }
        if (properties.correlationData() != null) {
            json.writeBinaryField("correlationData", properties.correlationData());
        }
    }

    private InternalMessage read(JsonParser json) throws IOException {
        require(json.isExpectedStartObjectToken(), "it must be an object");
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                readField(name, json);
            }
        }
        return new InternalMessage(
                topic,
                topic.getBytes(UTF_8),
                base64 ? decode("payload", payload) : payload.getBytes(UTF_8),
                qos,
                retain,
                new MessageProperties(false, contentType, responseTopic, correlationData, properties).encode(),
                InternalMessage.NEVER_EXPIRES);
    }

    private void readField(String name, JsonParser json) throws IOException {
        switch (name) {
            case "topic" -> topic = text(name, json);
            case "payload" -> payload = text(name, json);
            case "encoding" -> {
                base64 = text(name, json).equals("base64");
                require(base64, "encoding must be base64, or left out");
            }
            case "qos" -> qos = qos(json.getText());
            case "retain", "retained" -> retain = retain(json.getText());
            case "properties" -> {
                require(json.isExpectedStartObjectToken(), "properties must be an object");
                while (json.nextToken() == JsonToken.FIELD_NAME) {
                    String key = unicode("a property's name", json.currentName());
                    json.nextToken();
                    properties.add(new UserProperty(key, text("a property", json)));
                }
            }
            case "contentType" -> contentType = text(name, json);
            case "responseTopic" -> responseTopic = text(name, json);
            case "correlationData" -> correlationData = decode(name, text(name, json));
            default ->
                throw new IllegalArgumentException(
                        "its fields may be topic, payload, encoding, qos, retain, properties, "
                                + "contentType, responseTopic and correlationData");
        }
    }

    static int qos(String text) {
        int qos = List.of("0", "1", "2").indexOf(text);
        require(qos >= 0, "qos must be 0, 1 or 2");
        return qos;
    }

    static boolean retain(String text) {
        require(text.equals("true") || text.equals("false"), "retain must be true or false");
        return text.equals("true");
    }

    private static String text(String name, JsonParser json) throws IOException {
        require(json.hasToken(JsonToken.VALUE_STRING), name + " must be a string");
        return unicode(name, json.getText());
    }

    /** JSON can spell half of a surrogate pair, which UTF-8 would turn into a question mark. */
    private static String unicode(String name, String text) {
        require(UTF_8.newEncoder().canEncode(text), name + " is not valid Unicode");
        return text;
    }

    private static byte[] decode(String name, String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + " is not Base64", e);
        }
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}
