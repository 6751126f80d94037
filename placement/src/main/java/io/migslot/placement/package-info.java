/** The placement service. */
@NullMarked
package io.migslot.placement;

import org.jspecify.annotations.NullMarked;
