/** The admin port: health, metrics and the admin API of one broker. */
@NullMarked
package io.skipcast.server.admin;

import org.jspecify.annotations.NullMarked;
