/** Clusters whose links can be cut: in network namespaces where the machine allows it, or else behind relays. */
@NullMarked
package io.skipcast.benchmarks.network;

import org.jspecify.annotations.NullMarked;
