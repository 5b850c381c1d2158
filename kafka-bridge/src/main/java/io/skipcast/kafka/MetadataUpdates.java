package io.skipcast.kafka;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Tells when a consumer has had new metadata. It keeps its position in a topic that is made again, and says nothing, but it
 * cannot fetch from the new one without such an update. Kafka tells only its plugins of one, so this is the key deserializer.
 */
final class MetadataUpdates extends ByteArrayDeserializer implements ClusterResourceListener {
    private final AtomicBoolean updated = new AtomicBoolean();

    @Override
    public void onUpdate(ClusterResource cluster) {
        updated.set(true);
    }

    /** Whether there has been one since the last call. */
    boolean take() {
        return updated.getAndSet(false);
    }
}
