/** Tells the operator which clients were refused, and why. */
@NullMarked
package io.skipcast.broker.internal.security.refusal;

import org.jspecify.annotations.NullMarked;
