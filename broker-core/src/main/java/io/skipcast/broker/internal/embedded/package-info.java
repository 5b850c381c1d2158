/** The in-process client, through which the application and the plugins publish and subscribe. */
@NullMarked
package io.skipcast.broker.internal.embedded;

import org.jspecify.annotations.NullMarked;
