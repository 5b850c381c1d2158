@NullMarked
package io.skipcast.benchmarks.storage;

import org.jspecify.annotations.NullMarked;
