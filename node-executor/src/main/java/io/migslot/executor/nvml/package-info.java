/** The driver, through NVML and the foreign function API. */
@NullMarked
package io.migslot.executor.nvml;

import org.jspecify.annotations.NullMarked;
