/** The commands of {@code skipcast}, one class each. {@link io.skipcast.server.cli.Skipcast} lists them. */
@NullMarked
package io.skipcast.server.cli;

import org.jspecify.annotations.NullMarked;
