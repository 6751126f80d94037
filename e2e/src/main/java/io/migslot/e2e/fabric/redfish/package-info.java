/** A simulated Redfish composition service. */
@NullMarked
package io.migslot.e2e.fabric.redfish;

import org.jspecify.annotations.NullMarked;
