/** Who is in the cluster: numbered views, their barrier and lease, the election, and messages between brokers. */
@NullMarked
package io.skipcast.broker.internal.cluster;

import org.jspecify.annotations.NullMarked;
