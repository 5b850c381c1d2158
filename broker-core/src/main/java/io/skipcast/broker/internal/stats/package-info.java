/** The broker's counters. */
@NullMarked
package io.skipcast.broker.internal.stats;

import org.jspecify.annotations.NullMarked;
