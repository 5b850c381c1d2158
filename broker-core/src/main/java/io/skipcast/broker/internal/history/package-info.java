/** Reads plugins' histories for the node, so that subscribers who replay together share their reads. */
@NullMarked
package io.skipcast.broker.internal.history;

import org.jspecify.annotations.NullMarked;
