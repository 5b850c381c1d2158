/**
 * A distributed Multi-key Skip Graph (Konishi et al., 2008) as a state machine: calls and messages in, effects out.
 * Start at {@link io.skipcast.skipgraph.SkipGraph}.
 */
@NullMarked
package io.skipcast.skipgraph;

import org.jspecify.annotations.NullMarked;
