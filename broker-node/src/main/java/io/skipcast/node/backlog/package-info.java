@NullMarked
package io.skipcast.node.backlog;

import org.jspecify.annotations.NullMarked;
