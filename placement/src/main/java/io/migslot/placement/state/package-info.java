/** Builds the planner's input from watches, the fabric's stock and promises not yet booked. */
@NullMarked
package io.migslot.placement.state;

import org.jspecify.annotations.NullMarked;
