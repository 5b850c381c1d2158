@NullMarked
package io.skipcast.node.storage.plan;

import org.jspecify.annotations.NullMarked;
