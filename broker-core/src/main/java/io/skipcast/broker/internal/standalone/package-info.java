/** What the standalone server needs of a broker beyond its public API. */
@NullMarked
package io.skipcast.broker.internal.standalone;

import org.jspecify.annotations.NullMarked;
