/** Records as bytes, for the broker links and the journal. */
@NullMarked
package io.skipcast.node.codec;

import org.jspecify.annotations.NullMarked;
