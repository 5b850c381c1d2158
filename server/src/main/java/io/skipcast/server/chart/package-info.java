/** Small SVG charts, for {@code skipcast plan} and the benchmarks. */
@NullMarked
package io.skipcast.server.chart;

import org.jspecify.annotations.NullMarked;
