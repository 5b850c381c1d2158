/** What the options of subscriptions ask of the node. */
@NullMarked
package io.skipcast.node.options;

import org.jspecify.annotations.NullMarked;
