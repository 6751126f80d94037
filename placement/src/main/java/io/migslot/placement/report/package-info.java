/** Events and metrics about decisions. */
@NullMarked
package io.migslot.placement.report;

import org.jspecify.annotations.NullMarked;
