/** Hazelcast, as the source of the member list. */
@NullMarked
package io.skipcast.broker.internal.io.hazelcast;

import org.jspecify.annotations.NullMarked;
