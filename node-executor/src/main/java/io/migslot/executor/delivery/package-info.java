/** How a device gets into a container. */
@NullMarked
package io.migslot.executor.delivery;

import org.jspecify.annotations.NullMarked;
