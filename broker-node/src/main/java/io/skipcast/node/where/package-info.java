/** The language of the subscription option {@code where}, and its evaluation. */
@NullMarked
package io.skipcast.node.where;

import org.jspecify.annotations.NullMarked;
