/** Attaches GPUs from a composable fabric. */
@NullMarked
package io.migslot.placement.fabric;

import org.jspecify.annotations.NullMarked;
