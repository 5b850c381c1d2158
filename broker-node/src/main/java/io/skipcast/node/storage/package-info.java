@NullMarked
package io.skipcast.node.storage;

import org.jspecify.annotations.NullMarked;
