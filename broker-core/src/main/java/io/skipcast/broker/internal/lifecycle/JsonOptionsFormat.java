package io.skipcast.broker.internal.lifecycle;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.skipcast.broker.internal.mqtt.codec.MessageProperties;
import io.skipcast.broker.internal.subscription.FilterOptions;
import io.skipcast.node.options.OptionsFormat;
import io.skipcast.node.where.Field;
import io.skipcast.node.where.Values;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads options as URL queries, payloads with Jackson's streaming parser, and headers as MQTT's user properties. */
final class JsonOptionsFormat implements OptionsFormat {
    private static final Logger LOG = LoggerFactory.getLogger(JsonOptionsFormat.class);
    // The table of canonical names would keep those of every payload, outside any limit.
    static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    @Override
    public Parsed readQuery(String query) {
        try {
            FilterOptions options = FilterOptions.parse(query);
            return new Parsed(options.where(), options.intervalMillis());
        } catch (IllegalArgumentException e) {
            // A later release may have stored it. Too many messages are better than a shard that cannot load.
            LOG.warn(
                    "A stored subscription gets all its messages, since its options cannot be read: {}",
                    e.getMessage());
            return Parsed.NONE;
        }
    }

    @Override
    public boolean readJson(byte[] payload, Field root, BiConsumer<Field, Object> found) {
        try (JsonParser parser = JSON.createParser(payload)) {
            if (parser.nextToken() == null) {
                return false;
            }
            readChildren(parser, root, found);
            return parser.nextToken() == null;
        } catch (IOException notJson) {
            return false;
        }
    }

    @Override
    public void readHeaders(byte[] properties, BiConsumer<String, String> found) {
        MessageProperties.decode(properties)
                .userProperties()
                .forEach(property -> found.accept(property.name(), property.value()));
    }

    /** Moves to the end of the current value. It recurses only as deep as the paths go, however deep the document is. */
    private static void readChildren(JsonParser parser, Field parent, BiConsumer<Field, Object> found)
            throws IOException {
        if (!parent.hasChildren() || !parser.currentToken().isStructStart()) {
            parser.skipChildren();
            return;
        }
        boolean array = parser.isExpectedStartArrayToken();
        for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
            Field field = parent.child(array ? Integer.toString(index) : parser.currentName());
            if (field == null || field.isSet()) {
                parser.skipChildren();
            } else {
                found.accept(field, valueAt(parser));
                readChildren(parser, field, found);
            }
        }
    }

    private static Object valueAt(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        return switch (token) {
            case VALUE_STRING -> parser.getText();
            case VALUE_NULL -> Values.NULL;
            case START_OBJECT, START_ARRAY -> Values.OPAQUE;
            default -> Values.spelled(parser.getText());
        };
    }
}
