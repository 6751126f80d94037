/** Pods for the demo and the scenarios. */
@NullMarked
package io.migslot.e2e.workload;

import org.jspecify.annotations.NullMarked;
