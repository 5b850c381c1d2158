/** What connections ask of the broker around them: who may come in, what they may do, and who wants to know. */
@NullMarked
package io.skipcast.broker.internal.security.gate;

import org.jspecify.annotations.NullMarked;
