/** The broker's counters. */
@NullMarked
package io.skipcast.node.stats;

import org.jspecify.annotations.NullMarked;
