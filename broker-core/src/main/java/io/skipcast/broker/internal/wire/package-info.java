/** The binary encoding shared by the broker links and the journal. */
@NullMarked
package io.skipcast.broker.internal.wire;

import org.jspecify.annotations.NullMarked;
