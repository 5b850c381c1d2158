/** The TCP links between brokers, and the secret by which brokers know each other. */
@NullMarked
package io.skipcast.broker.internal.io.link;

import org.jspecify.annotations.NullMarked;
