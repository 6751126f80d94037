/** The client of a DMTF Redfish composition service. */
@NullMarked
package io.migslot.placement.fabric.redfish;

import org.jspecify.annotations.NullMarked;
