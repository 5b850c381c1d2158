/** What a broker tells operators about itself: its status, its metrics and the {@code $SYS} topics. */
@NullMarked
package io.skipcast.broker.internal.metrics;

import org.jspecify.annotations.NullMarked;
