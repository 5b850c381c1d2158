/** The data directory, and the journal's local volume on H2's MVStore. */
@NullMarked
package io.skipcast.broker.internal.io.disk;

import org.jspecify.annotations.NullMarked;
