/** What a subscriber may ask for beside its filter, in whichever protocol. */
@NullMarked
package io.skipcast.broker.internal.subscription;

import org.jspecify.annotations.NullMarked;
