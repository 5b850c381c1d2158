/** The journal that makes a broker's state outlive it, on its own disk and in the cluster's replica. */
@NullMarked
package io.skipcast.broker.internal.store;

import org.jspecify.annotations.NullMarked;
