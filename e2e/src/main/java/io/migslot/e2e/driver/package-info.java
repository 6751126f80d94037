/** Controls the simulated GPU driver. */
@NullMarked
package io.migslot.e2e.driver;

import org.jspecify.annotations.NullMarked;
