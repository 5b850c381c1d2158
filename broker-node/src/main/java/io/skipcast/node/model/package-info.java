/** Messages, topics and filters, as every other package sees them. */
@NullMarked
package io.skipcast.node.model;

import org.jspecify.annotations.NullMarked;
