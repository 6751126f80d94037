/** The GPU driver, as the executor needs it. */
@NullMarked
package io.migslot.executor.driver;

import org.jspecify.annotations.NullMarked;
