@NullMarked
package io.skipcast.benchmarks.requests;

import org.jspecify.annotations.NullMarked;
