/** A client of the Liqid Director's REST API. */
@NullMarked
package io.migslot.placement.fabric.liqid;

import org.jspecify.annotations.NullMarked;
