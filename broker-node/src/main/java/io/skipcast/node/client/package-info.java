@NullMarked
package io.skipcast.node.client;

import org.jspecify.annotations.NullMarked;
