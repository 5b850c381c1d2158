package io.skipcast.kafka.internal;

import io.skipcast.broker.ConfigSection;
import org.jspecify.annotations.Nullable;

/** Turns a key or a value in the Schema Registry's wire format into JSON. Safe from any thread. */
public interface RegistryDecoder {
    /** A service, so that only those who use a registry need the jars of Avro and Protobuf. */
    interface Provider {
        /** Checks the {@code schema-registry} section, without contacting the registry. */
        RegistryDecoder read(ConfigSection section);
    }

    /**
     * May wait up to two seconds for a schema that it has not seen yet.
     *
     * @param schemaIdHeader the record's header that names the schema, where that is not in front of the data
     * @param timestampMillis the record's, since the schema of a new record may not have reached every registry server
     */
    byte[] toJson(byte[] data, byte @Nullable [] schemaIdHeader, long timestampMillis)
            throws UndecodableException, RegistryUnavailableException;
}
