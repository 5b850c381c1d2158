/** The journal that makes a broker's state outlive it, on its own disk and in the cluster's replica. */
@NullMarked
package io.skipcast.node.storage;

import org.jspecify.annotations.NullMarked;
