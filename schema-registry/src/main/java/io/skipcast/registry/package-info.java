/** Decodes records in the Schema Registry's wire format into JSON. The Kafka bridge finds it as a service, and it has no API. */
@NullMarked
package io.skipcast.registry;

import org.jspecify.annotations.NullMarked;
