/** What the bridge shares with the {@code schema-registry} module. It is not part of the API. */
@NullMarked
package io.skipcast.kafka.internal;

import org.jspecify.annotations.NullMarked;
