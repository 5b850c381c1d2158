/** Numbers, strings and lists as bytes, for the algorithms, the broker links and the data directory. */
@NullMarked
package io.skipcast.wire;

import org.jspecify.annotations.NullMarked;
