/** The HTTP routes that face clients: {@code GET /sse} and {@code POST /publish}. */
@NullMarked
package io.skipcast.broker.internal.http;

import org.jspecify.annotations.NullMarked;
