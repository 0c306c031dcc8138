/** Freshet and Flink SQL in turns on the same work, held against Freshet's targets. */
package io.freshet.bench.comparison;
