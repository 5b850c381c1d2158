/** Messages, topics and filters, as every other package sees them. */
@NullMarked
package io.skipcast.broker.internal.message;

import org.jspecify.annotations.NullMarked;
