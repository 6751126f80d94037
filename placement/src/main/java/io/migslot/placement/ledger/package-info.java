/** Books and releases slots in Gpu objects. */
@NullMarked
package io.migslot.placement.ledger;

import org.jspecify.annotations.NullMarked;
