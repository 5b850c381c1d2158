/** Who is in the cluster: numbered views, their barrier and lease, and the election. */
@NullMarked
package io.skipcast.node.membership;

import org.jspecify.annotations.NullMarked;
