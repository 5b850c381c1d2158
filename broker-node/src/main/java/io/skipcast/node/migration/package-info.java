@NullMarked
package io.skipcast.node.migration;

import org.jspecify.annotations.NullMarked;
