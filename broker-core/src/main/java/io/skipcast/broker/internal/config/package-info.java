/** One table of settings behind the YAML file, the environment, the flags and the builder. */
@NullMarked
package io.skipcast.broker.internal.config;

import org.jspecify.annotations.NullMarked;
