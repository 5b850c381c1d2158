package io.skipcast.registry;

import com.google.protobuf.Descriptors.DescriptorValidationException;
import io.skipcast.kafka.internal.UndecodableException;
import java.io.IOException;
import java.util.List;

/**
 * A schema as the registry gave it.
 *
 * @param text for Protobuf, a file descriptor in Base64
 * @param references all that it needs, directly or not, each after those that it needs itself
 */
record RegisteredSchema(String type, String text, List<Reference> references) {
    static final String AVRO = "AVRO";
    static final String PROTOBUF = "PROTOBUF";
    static final String JSON = "JSON";

    /** {@code name} is what other schemas call it: an Avro type, or the path of a Protobuf import. */
    record Reference(String name, String text) {}

    Transcoder compile(SchemaId id) throws UndecodableException {
        try {
            return switch (type) {
                case AVRO -> new AvroTranscoder(this);
                case PROTOBUF -> new ProtobufTranscoder(ProtobufFiles.link(this));
                case JSON -> (framing, body, json) -> json.copy(body);
                default -> throw new UndecodableException(id + " has the unknown type " + type);
            };
        } catch (IOException | DescriptorValidationException | RuntimeException e) {
            throw new UndecodableException(id + " is not valid: " + e.getMessage());
        }
    }
}
