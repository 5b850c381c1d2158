package io.skipcast.registry;

import io.skipcast.broker.ConfigSection;
import io.skipcast.kafka.internal.RegistryDecoder;

/** Public only so that the bridge's service loader can make it. */
public final class DecoderProvider implements RegistryDecoder.Provider {
    private static final long DEFAULT_MAX_JSON_BYTES = 16 << 20;

    @Override
    public RegistryDecoder read(ConfigSection section) {
        RegistryClient client = new RegistryClient(new RegistryAccess(section));
        return new WireFormatDecoder(new SchemaCache(client), section.bytes("max-json", DEFAULT_MAX_JSON_BYTES));
    }
}
