/** Clients' sessions: who owns each, what it subscribes to, and what waits for it. All of it runs on the node's thread. */
@NullMarked
package io.skipcast.node.session;

import org.jspecify.annotations.NullMarked;
