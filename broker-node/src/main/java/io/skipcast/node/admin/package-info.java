/** What an operator asks of the whole cluster, from any broker. None of it costs anything until it is asked. */
@NullMarked
package io.skipcast.node.admin;

import org.jspecify.annotations.NullMarked;
