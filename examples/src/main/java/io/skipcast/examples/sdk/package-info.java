/** The Java SDK in one page. */
@NullMarked
package io.skipcast.examples.sdk;

import org.jspecify.annotations.NullMarked;
