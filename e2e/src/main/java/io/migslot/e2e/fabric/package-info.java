/** A simulated Liqid Director. */
@NullMarked
package io.migslot.e2e.fabric;

import org.jspecify.annotations.NullMarked;
