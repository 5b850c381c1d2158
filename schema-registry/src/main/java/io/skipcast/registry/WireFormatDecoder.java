package io.skipcast.registry;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.skipcast.kafka.internal.RegistryDecoder;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import io.skipcast.kafka.internal.UndecodableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Finds the schema that a record was written with, and lets it write the record as JSON. */
final class WireFormatDecoder implements RegistryDecoder {
    private final SchemaCache schemas;
    private final long maxJsonBytes;

    WireFormatDecoder(SchemaCache schemas, long maxJsonBytes) {
        this.schemas = schemas;
        this.maxJsonBytes = maxJsonBytes;
    }

    @Override
    public byte[] toJson(byte[] data, byte @Nullable [] schemaIdHeader, long timestampMillis)
            throws UndecodableException, RegistryUnavailableException {
        ByteBuffer body = ByteBuffer.wrap(data);
        ByteBuffer framing = schemaIdHeader == null ? body : ByteBuffer.wrap(schemaIdHeader);
        SchemaId id = SchemaId.read(framing);
        Transcoder transcoder = schemas.get(id, timestampMillis);
        try {
            JsonWriter json = new JsonWriter(maxJsonBytes);
            transcoder.transcode(framing, body, json);
            return json.finish();
        } catch (JsonWriter.LimitException e) {
            throw new UndecodableException(String.valueOf(e.getMessage()));
        } catch (StreamConstraintsException e) {
            throw new UndecodableException("it is nested too deeply, or has an overlong name or number");
        } catch (IOException | RuntimeException e) {
            // The libraries throw many kinds at bad data, and their messages may quote it.
            throw new UndecodableException("it does not match " + id);
        }
    }
}
