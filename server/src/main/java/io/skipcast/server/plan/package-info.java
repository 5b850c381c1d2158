/** The input and the pictures of {@code skipcast plan}. */
@NullMarked
package io.skipcast.server.plan;

import org.jspecify.annotations.NullMarked;
