@NullMarked
package io.skipcast.node.storage.log;

import org.jspecify.annotations.NullMarked;
