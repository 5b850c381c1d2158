/** What connections ask of the broker around them: who may come in, what they may do, and who wants to know. */
@NullMarked
package io.skipcast.broker.internal.gate;

import org.jspecify.annotations.NullMarked;
