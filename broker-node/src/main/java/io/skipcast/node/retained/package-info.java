/** Retained messages. Each topic's is kept by one broker, chosen by rendezvous hash over the view. */
@NullMarked
package io.skipcast.node.retained;

import org.jspecify.annotations.NullMarked;
