/** Carries each publish to the brokers on its route, exactly once and in order. */
@NullMarked
package io.skipcast.node.routing.publish;

import org.jspecify.annotations.NullMarked;
