/** Load scenarios and studies, which {@code ./skipcast benchmark} runs. */
@NullMarked
package io.skipcast.benchmarks;

import org.jspecify.annotations.NullMarked;
