/** Hazelcast, as the source of the member list and the home of the journals' replicas. */
@NullMarked
package io.skipcast.broker.internal.io.hazelcast;

import org.jspecify.annotations.NullMarked;
