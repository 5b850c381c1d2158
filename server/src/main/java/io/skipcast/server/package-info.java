/** The standalone program. {@link io.skipcast.server.Main} runs its command line. */
@NullMarked
package io.skipcast.server;

import org.jspecify.annotations.NullMarked;
